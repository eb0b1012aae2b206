import { Handback, HandbackError } from '@handback/client';
import { useEffect, useMemo, useState, type ReactNode } from 'react';
import useSWR, { SWRConfig } from 'swr';
import { forgetDrafts } from '../ui/draft';
import { Loaded } from '../ui/states';
import { LIVE } from './live';
import { save, useSaved } from './saved';
import { Shell } from './shell';
import { SignIn } from './sign-in';

const KEY_REFRESH_MS = 30_000;

function SignedIn({ secret }: { secret: string }): ReactNode {
  const client = useMemo(
    () => new Handback({ url: new URL('.', location.href).href, key: secret, retries: 2 }),
    [secret],
  );
  const me = useSWR('me', () => client.me(), { refreshInterval: KEY_REFRESH_MS });
  return me.data ? <Shell client={client} me={me.data} /> : <Loaded live={me}>{() => null}</Loaded>;
}

export function App(): ReactNode {
  const [secret, theme] = [useSaved('key'), useSaved('theme')];
  const [refusal, setRefusal] = useState<string>();
  useEffect(() => {
    document.documentElement.dataset['theme'] = theme ?? 'system';
  }, [theme]);
  useEffect(() => {
    if (secret) setRefusal(undefined);
    else document.title = 'Sign in · Handback';
    return forgetDrafts;
  }, [secret]);
  if (!secret) return <SignIn refusal={refusal} />;

  const onError = (error: unknown, key: string): void => {
    if (!(error instanceof HandbackError)) return;
    if (error.code !== 'UNAUTHORIZED' && !(key === 'me' && error.code === 'FORBIDDEN')) return;
    setRefusal(error.message);
    save('key');
  };
  // Each key gets a cache of its own, so that it never sees what another has read.
  return (
    <SWRConfig key={secret} value={{ ...LIVE, onError, provider: () => new Map() }}>
      <SignedIn secret={secret} />
    </SWRConfig>
  );
}
