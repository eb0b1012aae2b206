import { useSyncExternalStore } from 'react';

const listeners = new Set<() => void>();
const entryOf = (name: string): string => `handback.${name}`;

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener('storage', listener);
  return () => {
    listeners.delete(listener);
    removeEventListener('storage', listener);
  };
}

/** Keeps a value for this tab, or with `lasting` for this browser. No value removes it. */
export function save(name: string, value?: string, { lasting = false } = {}): void {
  sessionStorage.removeItem(entryOf(name));
  localStorage.removeItem(entryOf(name));
  if (value !== undefined) (lasting ? localStorage : sessionStorage).setItem(entryOf(name), value);
  for (const listener of listeners) listener();
}

export const useSaved = (name: string): string | undefined =>
  useSyncExternalStore(
    subscribe,
    () => sessionStorage.getItem(entryOf(name)) ?? localStorage.getItem(entryOf(name)) ?? undefined,
  );

/** A fragment reaches no server. It is taken out of the address bar, so that a copied address holds no key. */
export function takeKeyFromLink(): void {
  if (!location.hash.startsWith('#key=')) return;
  const key = new URLSearchParams(location.hash.slice(1)).get('key');
  history.replaceState(null, '', location.pathname);
  save('key', key || undefined);
}
