export * from './adapters';
export * from './conversation';
export * from './host';
export * from './model-server';
export * from './modes';
export * from './private-servers';
export * from './servers';
export * from './stack';
