export { callableUrl, Refused } from './addresses';
export * from './environment';
export * from './outbound';
export { headersOf, profileNamed } from './auth';
export * from './back-ends';
export { failureOf, misconfigured, timedOut } from './failure';
export { settingOf } from './inputs';
export { fits } from './samples';
