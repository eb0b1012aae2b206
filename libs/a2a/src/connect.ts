import { AGENT_CARD_PATH, type AgentCard } from '@a2a-js/sdk';
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
  type Client,
} from '@a2a-js/sdk/client';
import { MINUTE, type AuthProfile, type Settings } from '@handback/contracts';
import type { RemoteTarget } from '@handback/engine';
import {
  callableUrl,
  guardedFetch,
  headersOf,
  misconfigured,
  profileNamed,
  settingOf,
} from '@handback/tools';
import { LRUCache } from 'lru-cache';

const legacyCompat = { enabled: true };

const cards = new LRUCache<string, AgentCard>({ max: 200, ttl: MINUTE });

function profileOf({ name, remote: { auth, authProfile } }: RemoteTarget, settings: Settings): AuthProfile {
  if (authProfile) return profileNamed(settings, authProfile.text);
  const profile = profileNamed(
    settings,
    auth || Object.hasOwn(settings.auth_profiles, name) ? name : undefined,
  );
  if (!auth) return profile;
  if (profile.type === auth.type) return { ...profile, header_name: auth.header ?? profile.header_name };
  if (profile.type === 'oauth2_client' && auth.type === 'bearer') return profile;
  throw misconfigured(
    `${name} needs auth of type ${auth.type}, and its profile has the type ${profile.type}.`,
  );
}

/** The card is looked for under the endpoint, then at its host's root. It can name a path to call, and never a host. */
async function cardAt(endpoint: URL, fetchImpl: typeof fetch): Promise<AgentCard> {
  const resolver = new DefaultAgentCardResolver({ fetchImpl, legacyCompat });
  const path = endpoint.pathname.replace(/\/$/, '');
  const calling = (card: AgentCard, urlFor: (named: URL) => string): AgentCard => ({
    ...card,
    supportedInterfaces: (card.supportedInterfaces ?? []).flatMap((each) =>
      /^https?:/i.test(each.url) ? { ...each, url: urlFor(new URL(each.url)) } : [],
    ),
  });
  try {
    return calling(
      await resolver.resolve(endpoint.origin, `${path}/${AGENT_CARD_PATH}`),
      ({ pathname, search }) => endpoint.origin + pathname + search,
    );
  } catch (error) {
    if (!path) throw error;
    return calling(await resolver.resolve(endpoint.origin), () => endpoint.href);
  }
}

/** A client whose every request carries the credentials, passes the outbound guards and ends with `signal`. */
export async function connect(
  target: RemoteTarget,
  settings: Settings,
  signal: AbortSignal,
): Promise<{ client: Client; card: AgentCard }> {
  const endpoint = callableUrl(
    target.remote.endpoint.parts
      .map((part) =>
        typeof part === 'string' ? part : 'setting' in part ? settingOf(settings, part.setting) : '',
      )
      .join(''),
  );
  const credentials = await headersOf(profileOf(target, settings));
  const fetchImpl: typeof fetch = (input, init) =>
    guardedFetch()(input, {
      ...init,
      signal,
      headers: { ...Object.fromEntries(new Headers(init?.headers)), ...credentials },
    });

  const card = cards.get(endpoint.href) ?? (await cardAt(endpoint, fetchImpl));
  if (!cards.has(endpoint.href)) cards.set(endpoint.href, card);
  const transports = [JsonRpcTransportFactory, RestTransportFactory].map(
    (Factory) => new Factory({ fetchImpl, legacyCompat }),
  );
  return {
    card,
    client: await new ClientFactory({ transports, preferredTransports: ['JSONRPC'] }).createFromAgentCard(
      card,
    ),
  };
}
