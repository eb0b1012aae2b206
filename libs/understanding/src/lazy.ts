import { createRequire } from 'node:module';

const load = createRequire(import.meta.url);

export function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** A library that is loaded when a message first needs it. */
export const library = <T>(name: string): (() => T) => once(() => load(name) as T);

/** Remembers what `make` gave. Keys may come from customers, so it starts afresh when it is full. */
export function remembered<T>(limit: number, make: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      if (known.size >= limit) known.clear();
      known.set(key, (value = make(key)));
    }
    return value;
  };
}
