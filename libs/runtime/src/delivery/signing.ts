import type { Webhook } from 'standardwebhooks';

/** A `whsec_` secret is base64, as Standard Webhooks has it. Any other is used as the text that it is. */
export async function signerOf(secret: string): Promise<Webhook> {
  const { Webhook } = await import('standardwebhooks');
  return secret.startsWith('whsec_')
    ? new Webhook(secret)
    : new Webhook(Buffer.from(secret), { format: 'raw' });
}

/** The headers of a JSON message under Standard Webhooks. `id` stays the same on each attempt, and `now` does not. */
export async function signedHeaders(
  secret: string,
  id: string,
  body: string,
  now: number,
): Promise<Record<string, string>> {
  return {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now / 1000)),
    'webhook-signature': (await signerOf(secret)).sign(id, new Date(now), body),
  };
}
