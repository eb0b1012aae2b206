export {
  isSafeMethod,
  placeholdersOf,
  type Binding,
  type Fields,
  type HttpBinding,
  type McpBinding,
} from './binding';
export type { Limits } from './limits';
export { isRequired, type Parameter } from './parameters';
export { isPastHost, type Pattern, type Placeholder } from './pattern';
export type * from './process';
export { actionsOfTools, modelParameters, modelSchemaOf, needsConfirmation, writes, type Tool } from './tool';
export { convert, type Schema } from './types';
