export * from './coverage';
export * from './read';
export * from './run';
export * from './export/export';
