import { clusterUrls, type Mode } from './servers';

/** The global set-up says why, when there are no servers. */
export const describeCluster = clusterUrls().REDIS_URL ? describe : describe.skip;

export function describeBothModes(title: string, suite: (mode: Mode) => void): void {
  describe(`${title}, embedded`, () => suite('embedded'));
  describeCluster(`${title}, in a cluster`, () => suite('cluster'));
}
