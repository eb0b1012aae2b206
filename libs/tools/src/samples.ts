import { setTimeout as sleep } from 'node:timers/promises';
import type { Sample } from '@handback/contracts';
import { areEqual, memberOf, type Value, type Values } from '@handback/language';
import { Failure, misconfigured, timedOut } from './failure';
import type { Attempt } from './http';

export const fits = ({ when = {} }: Pick<Sample, 'when'>, args: Values): boolean =>
  Object.entries(when).every(([name, value]) => areEqual(memberOf(args, name), value as Value));

/** Answers as the first sample whose `when` fits the arguments. */
export const sampleAttempt =
  (samples: Sample[], args: Values): Attempt =>
  async (timeout, signal) => {
    const sample = samples.find((each) => fits(each, args));
    if (!sample) throw misconfigured('No sample result fits these arguments.');
    const { delay = 0, error, result } = sample;
    if (delay) await sleep(Math.min(delay, timeout), undefined, { signal });
    if (delay > timeout) throw timedOut();
    if (error) throw new Failure(error);
    return result as Value;
  };
