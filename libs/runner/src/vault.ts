import { createHmac, createSecretKey, hkdfSync, randomBytes, type KeyObject } from 'node:crypto';
import sodium from 'sodium-native';

const NONCE_BYTES = 24;
const TAG_BYTES = 16;
const NONCES_PER_DRAW = 512;

const derive = (secret: string, purpose: string, bytes: number): Buffer =>
  Buffer.from(hkdfSync('sha256', secret, 'handback', purpose, bytes));

/** Stored data that this process's secret cannot open. */
export class WrongSecret extends Error {}

/**
 * Encrypts and signs with keys derived from `HANDBACK_SECRET`. A sealed text is `<key id>.<base64 of nonce, data, tag>`.
 * XChaCha20's nonces can be random for ever, where AES-GCM's allow a key 2^32 texts: half a day of a large cluster.
 */
export class Vault {
  readonly keyId: string;
  private readonly prefix: string;
  private readonly sealing: Buffer;
  private readonly signing: KeyObject;
  private nonces: Buffer = Buffer.alloc(0);

  constructor(secret: string) {
    this.keyId = derive(secret, 'id', 3).toString('hex');
    this.prefix = `${this.keyId}.`;
    this.sealing = derive(secret, 'seal', 32);
    this.signing = createSecretKey(derive(secret, 'sign', 32));
  }

  seal(value: unknown): string {
    return this.sealJson(JSON.stringify(value ?? null));
  }

  sealJson(json: string): string {
    if (!this.nonces.length) this.nonces = randomBytes(NONCE_BYTES * NONCES_PER_DRAW);
    const nonce = this.nonces.subarray(0, NONCE_BYTES);
    this.nonces = this.nonces.subarray(NONCE_BYTES);
    const text = Buffer.from(json);
    const bytes = Buffer.allocUnsafe(NONCE_BYTES + text.length + TAG_BYTES);
    bytes.set(nonce);
    const data = bytes.subarray(NONCE_BYTES);
    sodium.crypto_aead_xchacha20poly1305_ietf_encrypt(data, text, null, null, nonce, this.sealing);
    return this.prefix + bytes.toString('base64');
  }

  open<T>(sealed: string): T {
    if (!sealed.startsWith(this.prefix))
      throw new WrongSecret('The stored data was encrypted with another HANDBACK_SECRET.');
    const bytes = Buffer.from(sealed.slice(this.prefix.length), 'base64');
    const [nonce, data] = [bytes.subarray(0, NONCE_BYTES), bytes.subarray(NONCE_BYTES)];
    const text = Buffer.allocUnsafe(data.length - TAG_BYTES);
    sodium.crypto_aead_xchacha20poly1305_ietf_decrypt(text, null, data, null, nonce, this.sealing);
    return JSON.parse(text.toString()) as T;
  }

  /** A keyed digest. The first part names the purpose, so that no signature serves two. */
  sign(...parts: unknown[]): Buffer {
    return createHmac('sha256', this.signing).update(JSON.stringify(parts)).digest();
  }
}
