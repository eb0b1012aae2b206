import { AuthProfile, SECOND, type Settings } from '@handback/contracts';
import { memberOf, numberOf, type HttpBinding } from '@handback/language';
import { LRUCache } from 'lru-cache';
import { fromEnvironment } from './environment';
import { failedWith, Failure, misconfigured } from './failure';
import { valueIn } from './http-request';
import type { Inputs } from './inputs';
import { send } from './outbound';

type OAuthClient = Extract<AuthProfile, { type: 'oauth2_client' }>;

const TOKEN_TIMEOUT = 10 * SECOND;

async function requestToken({
  token_url: url,
  client_id,
  client_secret,
  scopes,
}: OAuthClient): Promise<{ token: string; seconds: number }> {
  const scope = [scopes ?? []].flat().join(' ');
  const reply = await send({
    url,
    method: 'POST',
    headers: { 'content-type': 'application/x-www-form-urlencoded', accept: 'application/json' },
    body: String(
      new URLSearchParams({
        grant_type: 'client_credentials',
        client_id,
        client_secret,
        ...(scope && { scope }),
      }),
    ),
    timeout: TOKEN_TIMEOUT,
  });
  const granted = valueIn(reply.text);
  const token = memberOf(granted, 'access_token');
  if (reply.ok && typeof token === 'string')
    return { token, seconds: numberOf(memberOf(granted, 'expires_in')) ?? 300 };
  throw new Failure(
    {
      code: 'auth_failure',
      message: `The token endpoint answered with status ${reply.status} and no token.`,
    },
    failedWith(reply.status).transient,
  );
}

/** Calls that need the same token at once share one request for it. */
const tokens = new LRUCache<string, string>({
  max: 1000,
  ttl: SECOND,
  ignoreFetchAbort: true,
  async fetchMethod(key, _stale, { options }) {
    const { token, seconds } = await requestToken(JSON.parse(key));
    options.ttl = Math.max(1, Math.floor(seconds * 0.9 * SECOND));
    return token;
  },
});

/** For when a back end has refused a token before its time. Gives whether there was one. */
export const forgetToken = (profile: AuthProfile): boolean => tokens.delete(JSON.stringify(profile));

export const inLowerCase = (headers: Record<string, string> = {}): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

/** The headers that prove a profile, by lower-case name. */
export async function headersOf(profile: AuthProfile): Promise<Record<string, string>> {
  switch (profile.type) {
    case 'none':
      return {};
    case 'bearer':
      return inLowerCase({ [profile.header_name ?? 'authorization']: `Bearer ${profile.token}` });
    case 'api_key':
      return inLowerCase({ [profile.header_name ?? 'x-api-key']: profile.api_key });
    case 'custom':
      return inLowerCase(profile.custom_headers);
    case 'oauth2_client':
      return { authorization: `Bearer ${await tokens.forceFetch(JSON.stringify(profile))}` };
  }
}

export function profileNamed({ auth_profiles: profiles }: Settings, name: string | undefined): AuthProfile {
  if (name === undefined) return { type: 'none' };
  const profile = Object.hasOwn(profiles, name) && profiles[name];
  if (!profile) throw misconfigured(`handback.yaml has no "${name}" under auth_profiles.`);
  return fromEnvironment(profile);
}

/** The profile that a tool names; else its own `auth_config`, completed by the profile that has the tool's name. */
export function profileOf(
  tool: string,
  { auth = 'none', authProfile, authConfig = [] }: HttpBinding,
  inputs: Inputs,
): AuthProfile {
  const { settings } = inputs;
  if (authProfile) return profileNamed(settings, authProfile.text);
  const stored = profileNamed(
    settings,
    auth !== 'none' && Object.hasOwn(settings.auth_profiles, tool) ? tool : undefined,
  );
  if (auth === 'none' || auth === 'custom') return stored;
  const written = Object.fromEntries(authConfig.map(([key, pattern]) => [key, inputs.fill(pattern)]));
  const { data, error } = AuthProfile.safeParse({ ...written, ...stored, type: auth });
  if (data) return data;
  const problems = error.issues.map(({ path, message }) => [...path, message].join(': '));
  throw misconfigured(`The credentials for auth: ${auth} cannot be used (${problems.join('; ')}).`);
}
