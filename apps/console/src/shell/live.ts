import { HandbackError } from '@handback/client';
import { useState } from 'react';
import useSWR, { useSWRConfig, type SWRConfiguration, type SWRResponse } from 'swr';
import { useWorkspace } from './workspace';

const REFRESH_MS = 2500;

/** Lists are polled, because a browser allows a host six streams across all its tabs. */
export const LIVE: SWRConfiguration = {
  refreshInterval: REFRESH_MS,
  dedupingInterval: 500,
  focusThrottleInterval: 1000,
  onErrorRetry(error: unknown, _key, _config, retry, options) {
    if (error instanceof HandbackError && error.transient) setTimeout(() => void retry(options), REFRESH_MS);
  },
};

export type Live<Data> = Pick<SWRResponse<Data, Error>, 'data' | 'error' | 'mutate'>;

/** Keeps what `read` gives up to date. `key` names it within the project; with none, nothing is read. */
export function useLive<Data>(
  key: unknown[] | false,
  read: () => Promise<Data>,
  options?: SWRConfiguration,
): Live<Data> {
  const { project } = useWorkspace();
  return useSWR<Data, Error>(key && [project.id, ...key], read, options);
}

/** Reads everything on show again. */
export function useRefresh(): () => Promise<unknown> {
  const { mutate } = useSWRConfig();
  return () => mutate(() => true);
}

export interface Action {
  busy: boolean;
  error?: Error;
  /** Gives whether it succeeded. Either way, everything on show is read again. */
  run(change: () => Promise<unknown>): Promise<boolean>;
}

export function useAction(): Action {
  const refresh = useRefresh();
  const [state, setState] = useState<Omit<Action, 'run'>>({ busy: false });
  return {
    ...state,
    async run(change) {
      setState({ busy: true });
      const error = await change().then(
        () => undefined,
        (failure: Error) => failure,
      );
      await refresh();
      setState({ busy: false, error });
      return !error;
    },
  };
}
