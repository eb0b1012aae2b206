export { isFailure } from './attempt';
export { LEASE_MS } from './holding';
export { InHand } from './in-hand';
export { fill, type Journal, type Slot, type Step, type Wait } from './journal';
export { deliver, dueQueue, send, type Ground, type Log } from './mailboxes';
export type * from './run-kind';
export * from './runner';
export { listSetAside } from './set-aside';
export * from './vault';
