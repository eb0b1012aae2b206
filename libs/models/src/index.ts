export { ask, type Connection } from './ask';
