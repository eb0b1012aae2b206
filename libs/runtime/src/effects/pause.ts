import { setTimeout as sleep } from 'node:timers/promises';
import { pauseEffect } from '@handback/engine';
import { performer, type Performer } from './perform';

/** A clock that only a test moves is not waited for. */
export const PAUSE_PERFORMER: Performer = performer(pauseEffect, (ms, step, { runtime }) =>
  step.read(() => (runtime.now === Date.now ? sleep(ms, null) : null)),
);
