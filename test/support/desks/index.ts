export * from './scenarios';
export * from './chatwoot';
export * from './mock-desk';
export * from './slack';
export * from './webhook';
export * from './zendesk';
