import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';

/** A request that Handback will not make, or an answer that it will not take. */
export class Refused extends Error {}

const LINK_LOCAL = new BlockList();
LINK_LOCAL.addSubnet('169.254.0.0', 16);
LINK_LOCAL.addSubnet('fe80::', 10, 'ipv6');
// The IPv4 range as NAT64 spells it, and the metadata service of EC2 on IPv6.
LINK_LOCAL.addSubnet('64:ff9b::a9fe:0', 112, 'ipv6');
LINK_LOCAL.addAddress('fd00:ec2::254', 'ipv6');

/** Where cloud machines serve their own credentials. A host name is not an address, and gives false. */
export function isLinkLocal(host: string): boolean {
  const address = host.replace(/^\[|\]$/g, '');
  const family = isIP(address);
  return family !== 0 && LINK_LOCAL.check(address, family === 6 ? 'ipv6' : 'ipv4');
}

const linkLocal = (host: string): Refused =>
  new Refused(`${host} is a link-local address, which is refused.`);

/** Parses a URL that may be called. Messages leave out its path and query, which may hold a secret. */
export function callableUrl(text: string | URL): URL {
  const url = URL.parse(String(text));
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new Refused('The address is not a URL that starts with http:// or https://.');
  if (isLinkLocal(url.hostname)) throw linkLocal(url.hostname);
  return url;
}

/** Judges the very addresses that the socket will use, so a name cannot change its answer in between. */
export const guardedLookup =
  (resolve: LookupFunction = lookup as LookupFunction): LookupFunction =>
  (hostname, options, callback) =>
    resolve(hostname, options, (error, found, family) => {
      const addresses = typeof found === 'string' ? [found] : (found ?? []).map(({ address }) => address);
      callback(error ?? (addresses.some(isLinkLocal) ? linkLocal(hostname) : null), found, family);
    });

/** The same host and port, or the same host moving from plain HTTP to HTTPS. */
export const isSameHost = (from: URL, to: URL): boolean =>
  to.origin === from.origin || (to.protocol === 'https:' && to.host === from.host && !to.port);
