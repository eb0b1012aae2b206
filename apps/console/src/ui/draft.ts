import { useSyncExternalStore, type ChangeEvent } from 'react';

/** Half-written text outlasts a look at another page. It is never stored: it may hold a PIN. */
const drafts = new Map<string, string>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export interface Draft {
  /** The properties of its input. */
  field: { value: string; onChange(event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>): void };
  /** Works after its component has gone, too. */
  edit(change: (text: string) => string): void;
}

export function useDraft(id: string, initial = ''): Draft {
  const read = (): string => drafts.get(id) ?? initial;
  const value = useSyncExternalStore(subscribe, read);
  const edit: Draft['edit'] = (change) => {
    const text = change(read());
    if (text === initial) drafts.delete(id);
    else drafts.set(id, text);
    for (const listener of listeners) listener();
  };
  return { field: { value, onChange: ({ target }) => edit(() => target.value) }, edit };
}

/** What one person typed is not for whoever signs in next. */
export const forgetDrafts = (): void => drafts.clear();
