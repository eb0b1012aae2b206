export { ACCESS, mayUse, Needs, NeedsAnyKey, Open, Sender, type Access, type Principal } from './access';
export { Does, HeaderParam } from './openapi/declarations';
export * from './runs.module';
export * from './start';
export { Limits } from './limits';
export { jsonLog } from './log';
