export { ACCESS, mayUse, Needs, NeedsAnyKey, Open, Sender, type Access, type Principal } from './access';
export { Does } from './openapi/declarations';
export { Body, HeaderParam, Param, Params, Query } from './parameters';
export * from './runs.module';
export * from './start';
export { Limits } from './limits';
export { jsonLog } from './log';
