import type { Settings } from '@handback/contracts';
import type { ToolRequest } from '@handback/engine';
import {
  convert,
  isMap,
  memberOf,
  rootOf,
  textOf,
  valueAt,
  type Fields,
  type Pattern,
  type Placeholder,
  type Value,
  type Values,
} from '@handback/language';
import { fromEnvironment } from './environment';
import { misconfigured, unsent } from './failure';

/** A shorter secret would mask ordinary words in a result. */
const MIN_SECRET_LENGTH = 8;

/** Turns a value into text for its place. `before` is what precedes it. */
export type Encode = (value: Value | undefined, before: string, placeholder: Placeholder) => string;

/** Line breaks and other characters that a header cannot hold are percent-encoded. */
const inHeader: Encode = (value) => textOf(value).replace(/[^ -~]+/gu, encodeURIComponent);
const inCookie: Encode = (value, before, placeholder) =>
  'setting' in placeholder ? inHeader(value, before, placeholder) : encodeURIComponent(textOf(value));

/** What `{{config.NAME}}` reads. */
export function settingOf(settings: Settings, name: string): string {
  const written = memberOf(settings.config, name);
  const value =
    written === undefined ? memberOf(process.env as Values, name) || undefined : fromEnvironment(written);
  if (typeof value !== 'string')
    throw misconfigured(`${name} is neither under config in handback.yaml nor in the environment.`);
  return value;
}

/** Everything that one call's placeholders can read. It notes which arguments and secrets were used. */
export class Inputs {
  readonly args: Values;
  private readonly used = new Set<string>();
  private readonly secrets: string[] = [];

  constructor(
    private readonly request: ToolRequest,
    readonly settings: Settings,
  ) {
    this.args = { ...request.args };
    for (const { name, source, from = name.text, schema = {} } of request.tool.parameters) {
      if (source !== 'config') continue;
      const text = this.setting(from, /key|token|secret|pass|credential/i.test(from));
      this.args[name.text] = convert(text, schema) ?? text;
    }
  }

  private setting(name: string, secret: boolean): string {
    const value = settingOf(this.settings, name);
    if (secret) this.keepSecret(value);
    return value;
  }

  keepSecret(text: string): void {
    if (text.length >= MIN_SECRET_LENGTH) this.secrets.push(text);
  }

  /** Undefined only for an optional argument that was not given. */
  read(placeholder: Placeholder): Value | undefined {
    if ('setting' in placeholder) return this.setting(placeholder.setting, placeholder.secret);
    const path = 'variable' in placeholder ? placeholder.variable : placeholder.argument;
    const isArgument =
      'argument' in placeholder &&
      this.request.tool.parameters.some(({ name }) => name.text === rootOf(path));
    if (isArgument) {
      if (!path.includes('.')) this.used.add(path);
      return valueAt(this.args, path.split('.'));
    }
    const value = memberOf(this.request.variables, path);
    // Left out, a filter such as the customer's id would widen the request.
    if (value == null)
      throw unsent(
        `The request needs the variable ${path}, which is not set.`,
        'TOOL_REQUIRED_INPUT_MISSING',
      );
    return value;
  }

  fill({ parts }: Pattern, encode: Encode = textOf, start = ''): string {
    return parts.reduce<string>(
      (text, part) => text + (typeof part === 'string' ? part : encode(this.read(part), text, part)),
      start,
    );
  }

  /** Without those that name an optional argument which was not given. */
  present(fields: Fields): Fields {
    return fields.filter(([, { parts }]) =>
      parts.every((part) => typeof part === 'string' || this.read(part) != null),
    );
  }

  headers(fields: Fields): Record<string, string> {
    return Object.fromEntries(
      this.present(fields).map(([name, value]) => [
        name,
        this.fill(value, name === 'cookie' ? inCookie : inHeader),
      ]),
    );
  }

  unused(): Values {
    return Object.fromEntries(Object.entries(this.args).filter(([name]) => !this.used.has(name)));
  }

  /** A back end may echo the credentials that it was sent. */
  withoutSecrets(value: Value): Value {
    if (!this.secrets.length) return value;
    if (typeof value === 'string')
      return this.secrets.reduce((text, secret) => text.replaceAll(secret, '[REDACTED]'), value);
    if (Array.isArray(value)) return value.map((item) => this.withoutSecrets(item));
    return isMap(value)
      ? Object.fromEntries(Object.entries(value).map(([key, member]) => [key, this.withoutSecrets(member)]))
      : value;
  }
}
