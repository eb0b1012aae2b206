export * from './conversation';
export * from './servers';
export * from './stack';
