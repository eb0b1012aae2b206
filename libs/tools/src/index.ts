export { callableUrl, Refused } from './addresses';
export * from './environment';
export * from './outbound';
export { headersOf, profileNamed } from './auth';
export * from './back-ends';
export { failureOf, misconfigured } from './failure';
export { settingOf } from './inputs';
