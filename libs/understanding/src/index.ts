export { readAnswer, type Setting } from './answers/read-answer';
export { understandByWords } from './understand';
