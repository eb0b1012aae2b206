import type { Name, Range, Report } from '../diagnostic';
import { Keys, type Reader } from '../source/keys';
import { below, entryOf, type Node } from '../source/outline';
import { isQuoted } from '../source/quotes';
import { itemsOf, readChoice, readText, readTexts, wholeOf } from '../source/scalars';
import { overlay } from './parameters';
import { compilePattern, readPattern, readUrlPattern, type Pattern, type Placeholder } from './pattern';
import { readLimits, type Limits } from './limits';

export type Fields = [name: string, value: Pattern][];

/** What a tools file may say once for all its tools. */
export interface Defaults extends Limits {
  baseUrl?: Pattern;
  headers: Fields;
  auth?: 'none' | 'bearer' | 'api_key' | 'oauth2_client' | 'oauth2_user' | 'custom';
  authConfig?: Fields;
  authProfile?: Name;
}

export interface HttpBinding extends Defaults {
  type: 'http';
  method: (typeof METHODS)[number];
  endpoint: Pattern;
  query: Fields;
  bodyType: 'json' | 'form' | 'xml' | 'text';
  /** `auto` sends the arguments that no placeholder took. */
  body: Pattern | 'auto' | 'none';
  idempotencyHeader?: string;
}

export interface McpBinding extends Defaults {
  type: 'mcp';
  server: Name;
  serverTool?: string;
}

export type Binding = HttpBinding | McpBinding;

const METHODS = ['GET', 'HEAD', 'OPTIONS', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;
export const isSafeMethod = (method: string): boolean => ['GET', 'HEAD', 'OPTIONS'].includes(method);

export const DEFAULT_KEYS =
  /^(base_?url|headers|auth(_?config|_?profile)?|timeout|retry(_?delay|_?policy)?|rate_?limit|circuit_?breaker)$/i;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]{1,128}$/;
const CREDENTIAL_HEADER = /^((proxy-)?authorization|(x-)?api-key|x-auth-token)$/i;
const TRANSPORT_HEADER =
  /^((set-)?cookie|host|connection|keep-alive|content-(length|type|encoding)|transfer-encoding|te|trailer|upgrade|expect)$/i;

export function placeholdersOf(binding: Binding): (Placeholder & { range: Range })[] {
  const fields = [...binding.headers, ...(binding.type === 'http' ? binding.query : [])].map(
    ([, value]) => value,
  );
  const patterns =
    binding.type === 'http' ? [binding.baseUrl, binding.endpoint, binding.body, ...fields] : fields;
  return patterns.flatMap((pattern) =>
    typeof pattern === 'object'
      ? pattern.parts.flatMap((part) => (typeof part === 'string' ? [] : { ...part, range: pattern.range }))
      : [],
  );
}

/** A map, or a list of `{key, value}`. */
const readFields: Reader<Fields> = (node, report) =>
  itemsOf(node).flatMap((item): Fields => {
    const entry = item.text.startsWith('{') ? itemsOf(wholeOf(item)) : entryOf(item);
    const [name, value] = ['key', 'value'].map((word) =>
      entry.find(({ key }) => key?.toLowerCase() === word),
    );
    if (name && value) return [[readText(name, report), readPattern(value, report)]];
    if (item.key) return [[item.key, readPattern(item, report)]];
    report.error('INVALID_MAPPING', item.range, `"${item.text}" is not a pair.`, 'Write name: value.');
    return [];
  });

const readHeaders: Reader<Fields> = (node, report) =>
  readFields(node, report).map(([name, value]) => {
    if (!HEADER_NAME.test(name))
      report.error(
        'INVALID_HEADER_NAME',
        value.range,
        `"${name}" is not a header's name.`,
        'Use letters, digits and dashes.',
      );
    if (CREDENTIAL_HEADER.test(name) && value.parts.every((part) => typeof part === 'string'))
      report.warn(
        'PLAINTEXT_HTTP_HEADER_SECRET',
        value.range,
        `${name} holds a credential in the source.`,
        'Write {{config.NAME}}, and set NAME in the environment.',
      );
    return [name.toLowerCase(), value];
  });

const AUTH_KEYS = ['header_name', 'token', 'api_key', 'token_url', 'client_id', 'client_secret'];

function readAuthConfig(keys: Keys, report: Report): Fields {
  const fields = AUTH_KEYS.flatMap((name): Fields =>
    keys.all(name).map((node) => [name, readPattern(node, report)]),
  );
  const scopes = keys.node('scopes');
  if (scopes)
    fields.push(['scopes', compilePattern(readTexts(scopes, report).join(' '), scopes.valueRange, report)]);
  for (const [name, { parts, range }] of fields)
    if (parts.some((part) => typeof part !== 'string' && !('setting' in part)))
      report.error(
        'INVALID_TEMPLATE',
        range,
        `${name} cannot depend on the conversation.`,
        'Use {{config.NAME}}.',
      );
  return fields;
}

const readAuth: Reader<Defaults['auth']> = (node, report) => {
  const auth = readChoice(['none', 'bearer', 'api_key', 'oauth2_client', 'oauth2_user', 'custom', 'saml'])(
    node,
    report,
  );
  if (auth === 'saml' || auth === 'oauth2_user') report.notRun(node.range, `auth: ${auth}`);
  return auth === 'saml' ? 'none' : auth;
};

const readLabel: Reader<Name> = (node, report) => ({ text: readText(node, report), range: node.valueRange });

export function readDefaults(keys: Keys, report: Report): Defaults {
  const config = new Keys(keys.gather(itemsOf, 'auth_config'), report, 'auth_config');
  const authConfig = readAuthConfig(config, report);
  const headers = [...keys.gather(readHeaders, 'headers'), ...config.gather(readHeaders, 'custom_headers')];
  config.done();
  return {
    ...readLimits(keys),
    baseUrl: keys.read(readUrlPattern, 'base_url'),
    headers,
    auth: keys.read(readAuth, 'auth'),
    authConfig: authConfig.length ? authConfig : undefined,
    authProfile: keys.read(readLabel, 'auth_profile'),
  };
}

/** Spells an indented block as JSON. A value that is one placeholder keeps its type. */
function jsonOf(node: Node, report: Report): string {
  const members = below(node);
  const objectOf = (lines: Node[]): string =>
    `{ ${lines.map((line) => `${JSON.stringify(line.key ?? line.text)}: ${jsonOf(line, report)}`).join(', ')} }`;
  if (!node.value && members[0]?.dash)
    return `[${members.map((item) => (item.key ? objectOf(entryOf(item)) : jsonOf(item, report))).join(', ')}]`;
  if (!node.value && members.length) return objectOf(node.children);
  const text = readText(node, report);
  const isJson =
    !node.block &&
    !isQuoted(node.value) &&
    /^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?|\[.*\]|\{\s*["}].*)$/.test(text);
  return isJson || /^\{\{[^{}]+\}\}$/.test(text) ? text : JSON.stringify(text);
}

const readIdempotencyHeader: Reader<string | undefined> = (node, report) => {
  const name = readText(node, report);
  if (HEADER_NAME.test(name) && !CREDENTIAL_HEADER.test(name) && !TRANSPORT_HEADER.test(name))
    return name.toLowerCase();
  report.warn(
    'HTTP_TOOL_INVALID_IDEMPOTENCY_HEADER',
    node.valueRange,
    `"${name}" cannot carry an idempotency key, so none is sent.`,
    'Use a header such as Idempotency-Key.',
  );
  return undefined;
};

function readHttp(keys: Keys, at: Range, common: Defaults, report: Report): HttpBinding | undefined {
  const endpoint = keys.require(readUrlPattern, at, 'endpoint');
  const method = keys.require(readChoice(METHODS), at, 'method');
  const bodyType = keys.read(readChoice(['json', 'form', 'xml', 'text']), 'body_type') ?? 'json';
  const mode = keys.read(readChoice(['auto', 'none']), 'body_mode') ?? 'auto';
  const template = keys.node('body_template', 'body');
  const query = keys.gather(readFields, 'query_params');
  const idempotencyHeader = keys.read(readIdempotencyHeader, 'idempotency_header');
  if (!endpoint || !method) return undefined;

  const sendsBody = mode === 'auto' && !isSafeMethod(method);
  if (template && !sendsBody)
    report.notRun(template.range, mode === 'none' ? 'a body with body_mode: none' : `a body on ${method}`);
  const isBlock = template?.children[0]?.key !== undefined && !template.value;
  if (sendsBody && (template ? isBlock && bodyType !== 'json' : bodyType === 'xml' || bodyType === 'text'))
    report.error(
      'MISSING_KEY',
      template?.range ?? at,
      `A body of type ${bodyType} needs its text.`,
      'Write "body_template: |" and the text below it.',
    );
  const written =
    template &&
    compilePattern(
      isBlock ? jsonOf(template, report) : readText(template, report),
      template.valueRange,
      report,
    );
  return {
    ...common,
    type: 'http',
    method,
    endpoint,
    query,
    bodyType,
    body: (sendsBody && written) || mode,
    idempotencyHeader,
  };
}

const OTHER_TYPES = ['sandbox', 'lambda', 'async_webhook', 'workflow', 'searchai', 'table'] as const;

/** Takes the keys that are left of a tool. */
export function readBinding(
  keys: Keys,
  lines: Node[],
  at: Range,
  defaults: Defaults,
  report: Report,
): Binding | undefined {
  const typeNode = keys.node('type');
  const has = (word: string): boolean => lines.some(({ key }) => key?.toLowerCase() === word);
  const type = typeNode
    ? readChoice(['http', 'mcp', ...OTHER_TYPES])(typeNode, report)
    : has('endpoint')
      ? 'http'
      : has('server')
        ? 'mcp'
        : undefined;
  if (type !== 'http' && type !== 'mcp') {
    if (typeNode && type) report.notRun(typeNode.range, `tools of type ${type}`);
    if (typeNode) keys.rest();
    return undefined;
  }
  const own = readDefaults(keys, report);
  if (type === 'http') {
    // A tool that names its own auth does not also take the file's credentials.
    const inherited =
      own.auth && own.auth !== defaults.auth
        ? { ...defaults, authProfile: undefined, authConfig: undefined }
        : defaults;
    return readHttp(
      keys,
      at,
      { ...overlay(inherited, own), headers: [...defaults.headers, ...own.headers] },
      report,
    );
  }
  if (own.auth || own.authProfile || own.authConfig || own.baseUrl)
    report.notRun(at, "auth or base_url on an MCP tool, which uses its server's");
  const server = keys.require(readLabel, at, 'server');
  const serverTool = keys.read(readText, 'server_tool');
  // The file's headers are meant for its HTTP host, and may hold that host's credentials.
  return server && { ...overlay(defaults, own), type, server, serverTool };
}
