import { RE2JS, RE2JSException } from 're2js';

const MAX_LENGTH = 500;
const MAX_CACHED = 1000;
const cache = new Map<string, RE2JS | undefined>();

function compile(source: string): RE2JS | undefined {
  try {
    return source.length > MAX_LENGTH ? undefined : RE2JS.compile(source);
  } catch (error) {
    if (error instanceof RE2JSException) return undefined;
    throw error;
  }
}

/** RE2 runs in linear time, so no pattern and no message can stall a turn. Undefined for a pattern that it refuses. */
export function patternOf(source: string): RE2JS | undefined {
  if (!cache.has(source)) {
    if (cache.size >= MAX_CACHED) cache.clear();
    cache.set(source, compile(source));
  }
  return cache.get(source);
}

export const matchesPattern = (text: string, source: string): boolean =>
  patternOf(source)?.matcher(text).find() ?? false;
