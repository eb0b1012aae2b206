export { callableUrl, Refused } from './addresses';
export * from './environment';
export * from './outbound';
