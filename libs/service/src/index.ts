export { ACCESS, mayUse, Needs, NeedsAnyKey, Open, Sender, type Access, type Principal } from './access';
export { Does, HeaderParam } from './openapi/declarations';
export * from './runner.provider';
export * from './start';
export { parseWith } from './transport';
export { Limits } from './limits';
export { jsonLog } from './log';
