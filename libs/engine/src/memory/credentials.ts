import { isMap, type Value } from '@handback/language';

const REDACTED = '[REDACTED]';

/** Matched against a key in lower case with only its letters. A bare `key` or a `page_token` is ordinary data. */
const CREDENTIAL_KEY =
  /(password|passwd|passphrase|secret|credentials?|(api|access|secret|private|signing|encryption)key|(access|refresh|auth|bearer|session|api|security)token)$|^(token|idtoken|pwd|jwt|(proxy)?authorization|(set)?cookie)$/;

const CREDENTIAL_TEXT = new RegExp(
  [
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^]*?(?:-----END [A-Z ]{0,30}PRIVATE KEY-----|$)/,
    // Long or with a digit, so that "the bearer presents it" stays as it is.
    /(?<=\b[Bb]earer )(?:[\w.~+/-]{20,}|(?=[\w.~+/-]{0,19}\d)[\w.~+/-]{6,})=*/,
    /(?<![\w-])eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*/,
    /(?<![\w-])(?:sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}|gh[pousr]_\w{30,}|xox[abprs]-[\w-]{10,}|AKIA[A-Z0-9]{16}\b)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

const holdsCredential = (key: string, value: Value): boolean =>
  Boolean(value) && value !== true && CREDENTIAL_KEY.test(key.toLowerCase().replace(/[^a-z]/g, ''));

/** A copy in which credentials, known by their key or by their form, are masked. */
export function scrubCredentials(value: Value): Value {
  if (typeof value === 'string') return value.replace(CREDENTIAL_TEXT, REDACTED);
  if (Array.isArray(value)) return value.map(scrubCredentials);
  if (!isMap(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [
      key,
      holdsCredential(key, member) ? REDACTED : scrubCredentials(member),
    ]),
  );
}
