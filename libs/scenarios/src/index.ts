export * from './coverage';
export * from './read';
export * from './run';
