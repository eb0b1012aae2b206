export { ask, type Connection } from './ask';
export { read, readWith } from './read';
export { fromReads } from './reads';
