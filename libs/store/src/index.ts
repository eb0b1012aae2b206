import type { ClusterOptions } from './cluster';
import type { Adapters, OnError } from './ports';

export { outageOf } from './outage';
export type * from './ports';
export type * from './store';

// Each adapter set loads its drivers only when it is used.
export const openCluster = async (options: ClusterOptions): Promise<Adapters> =>
  (await import('./cluster')).openCluster(options);
export const openEmbedded = async (file: string, onError: OnError): Promise<Adapters> =>
  (await import('./embedded')).openEmbedded(file, onError);
