import {
  isPastHost,
  isSafeMethod,
  textOf,
  type HttpBinding,
  type Value,
  type Values,
} from '@handback/language';
import { fromEnvironment } from './environment';
import { misconfigured, unsent } from './failure';
import type { Encode, Inputs } from './inputs';

const CONTENT_TYPES = {
  json: 'application/json',
  form: 'application/x-www-form-urlencoded',
  xml: 'application/xml',
  text: 'text/plain; charset=utf-8',
};

const inUrl: Encode = (value, before, placeholder) => {
  const text = textOf(value);
  if (before.includes('?')) return encodeURIComponent(text);
  if ('setting' in placeholder) return text;
  if (!isPastHost(before))
    throw unsent('A value from the conversation cannot choose the scheme, host or port.');
  // These survive encoding, and would name another resource.
  if (/^\.{0,2}$/.test(text)) throw unsent('A value in the path cannot be empty, "." or "..".');
  return encodeURIComponent(text);
};

const endsInString = (json: string): boolean => json.replace(/\\./gs, '').split('"').length % 2 === 0;

const IN_BODY: Record<HttpBinding['bodyType'], Encode> = {
  json: (value, before) =>
    endsInString(before) ? JSON.stringify(textOf(value)).slice(1, -1) : JSON.stringify(value ?? null),
  form: (value) => encodeURIComponent(textOf(value)),
  xml: (value) => textOf(value).replace(/[<>&"']/g, (char) => `&#${char.charCodeAt(0)};`),
  text: textOf,
};

/** A list repeats its name. */
const pairsOf = (values: Values): [string, string][] =>
  Object.entries(values).flatMap(([name, value]) =>
    (Array.isArray(value) ? value : [value]).map((item): [string, string] => [name, textOf(item)]),
  );

const queryOf = (pairs: [string, string][]): string =>
  pairs.map((pair) => pair.map(encodeURIComponent).join('=')).join('&');

function addressOf({ baseUrl, endpoint }: HttpBinding, inputs: Inputs): string {
  const [first = ''] = endpoint.parts;
  const start = typeof first === 'string' ? first : 'setting' in first ? textOf(inputs.read(first)) : '';
  if (/^https?:\/\//i.test(start)) return inputs.fill(endpoint, inUrl);
  const base = baseUrl
    ? inputs.fill(baseUrl, inUrl)
    : fromEnvironment(inputs.settings.tool_defaults.base_url);
  if (!base) throw misconfigured('The endpoint names no host, and there is no base_url.');
  return inputs.fill(endpoint, inUrl, base.replace(/\/+$/, '') + (start.startsWith('/') ? '' : '/'));
}

function bodyOf({ body, bodyType }: HttpBinding, inputs: Inputs): string | undefined {
  if (body === 'none') return undefined;
  if (body !== 'auto') return inputs.fill(body, IN_BODY[bodyType]);
  return bodyType === 'form' ? queryOf(pairsOf(inputs.unused())) : JSON.stringify(inputs.unused());
}

export interface HttpRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
}

/** Every value is encoded for the place that it lands in, so none can change the request's shape. */
export function httpRequestOf(binding: HttpBinding, inputs: Inputs): HttpRequest {
  const { method, bodyType } = binding;
  const address = addressOf(binding, inputs).replace(/#.*/s, '');
  const headers = inputs.headers(binding.headers);
  const named = inputs.present(binding.query).flatMap(([name, pattern]) => {
    const [only, second] = pattern.parts;
    return pairsOf({
      [name]: typeof only === 'object' && !second ? (inputs.read(only) ?? null) : inputs.fill(pattern),
    });
  });
  const body = isSafeMethod(method) ? undefined : bodyOf(binding, inputs);
  const query = queryOf([...named, ...(isSafeMethod(method) ? pairsOf(inputs.unused()) : [])]);
  return {
    url: query ? address + (address.includes('?') ? '&' : '?') + query : address,
    method,
    headers: {
      accept: 'application/json, */*;q=0.8',
      'user-agent': 'handback',
      ...(body !== undefined && { 'content-type': CONTENT_TYPES[bodyType] }),
      ...headers,
    },
    body,
  };
}

/** An integer too long for a double is kept as text: rounded, it would be another id. */
const withLongIntegersQuoted = (json: string): string =>
  /\d{16}/.test(json)
    ? json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/g, (token) =>
        /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
      )
    : json;

/** JSON where the text is JSON, and otherwise the text. A bare number or word counts only when it is declared as JSON. */
export function valueIn(text: string, declaredJson = false): Value {
  if (!text.trim()) return null;
  try {
    return declaredJson || /^\s*[[{]/.test(text) ? JSON.parse(withLongIntegersQuoted(text)) : text;
  } catch {
    return text;
  }
}
