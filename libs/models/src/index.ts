export { ask, type Connection } from './ask';
export { read } from './read';
