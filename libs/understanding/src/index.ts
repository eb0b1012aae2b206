export * from './understand';
