import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createSecretKey,
  hkdfSync,
  randomBytes,
  type KeyObject,
} from 'node:crypto';

const IV_BYTES = 12;
const TAG_BYTES = 16;
const IVS_PER_DRAW = 512;

const derive = (secret: string, purpose: string, bytes: number): Buffer =>
  Buffer.from(hkdfSync('sha256', secret, 'handback', purpose, bytes));

/** Stored data that this process's secret cannot open. */
export class WrongSecret extends Error {}

/** Encrypts and signs with keys derived from `HANDBACK_SECRET`. A sealed text is `<key id>.<base64 of iv, data, tag>`. */
export class Vault {
  readonly keyId: string;
  private readonly sealing: KeyObject;
  private readonly signing: KeyObject;
  private ivs: Buffer = Buffer.alloc(0);

  constructor(secret: string) {
    this.keyId = derive(secret, 'id', 3).toString('hex');
    this.sealing = createSecretKey(derive(secret, 'seal', 32));
    this.signing = createSecretKey(derive(secret, 'sign', 32));
  }

  seal(value: unknown): string {
    return this.sealJson(JSON.stringify(value ?? null));
  }

  sealJson(json: string): string {
    if (!this.ivs.length) this.ivs = randomBytes(IV_BYTES * IVS_PER_DRAW);
    const iv = this.ivs.subarray(0, IV_BYTES);
    this.ivs = this.ivs.subarray(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.sealing, iv);
    return `${this.keyId}.${Buffer.concat([iv, cipher.update(json), cipher.final(), cipher.getAuthTag()]).toString('base64')}`;
  }

  open<T>(sealed: string): T {
    if (!sealed.startsWith(`${this.keyId}.`))
      throw new WrongSecret('The stored data was encrypted with another HANDBACK_SECRET.');
    const bytes = Buffer.from(sealed.slice(this.keyId.length + 1), 'base64');
    const decipher = createDecipheriv('aes-256-gcm', this.sealing, bytes.subarray(0, IV_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    const text = decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES));
    decipher.final();
    return JSON.parse(text.toString()) as T;
  }

  /** A keyed digest. The first part names the purpose, so that no signature serves two. */
  sign(...parts: unknown[]): Buffer {
    return createHmac('sha256', this.signing).update(JSON.stringify(parts)).digest();
  }
}
