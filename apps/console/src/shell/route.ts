import { useMemo, useSyncExternalStore } from 'react';

export type Filters = Record<string, string | undefined>;

/** The address's fragment, `#/project/page/item?filters`. */
export interface Route {
  projectId?: string;
  page?: string;
  item?: string;
  filters?: Filters;
}

export function hrefOf({ projectId, page, item, filters = {} }: Route): string {
  const path = [projectId, page, item].flatMap((part) => (part ? encodeURIComponent(part) : []));
  const given = Object.entries(filters).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `#/${path.join('/')}${given.length ? `?${new URLSearchParams(given)}` : ''}`;
}

function routeOf(hash: string): Route {
  const [path = '', query] = hash.split('?');
  try {
    const [, projectId, page, item] = path.split('/').map(decodeURIComponent);
    return { projectId, page, item, filters: Object.fromEntries(new URLSearchParams(query)) };
  } catch {
    return {};
  }
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => routeOf(hash), [hash]);
}
