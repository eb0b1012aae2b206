import { setFlagsFromString } from 'node:v8';

const FLAGS = [
  // On a large machine V8 lets the heap grow to four times what is live before it collects.
  '--heap-growing-percent=50',
  // A turn that waits for the store looks long-lived, and V8 would put the objects of every later one in its old generation.
  '--no-allocation-site-pretenuring',
  // V8 shrinks the heap after some quiet seconds, and drops optimised code with it. The next crowd is served at half speed.
  '--memory-reducer-delay-ms=600000',
  '--gc-memory-reducer-start-delay-ms=600000',
];

/** Suits V8 to a server. It reads each of these as it goes, so they work after its start. */
export const tuneV8 = (): void => FLAGS.forEach((flag) => setFlagsFromString(flag));
