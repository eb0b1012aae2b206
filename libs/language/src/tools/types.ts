import { didYouMean, type Range, type Report } from '../diagnostic';
import { isMap, memberOf, numberOf, type Value, type Values } from '../expressions/values';
import { splitOutside, unquote } from '../source/quotes';

/** A tool's type, held as the JSON Schema that a model is shown. With no key, it takes any value. */
export interface Schema {
  type?: 'string' | 'number' | 'integer' | 'boolean' | 'null' | 'array' | 'object';
  format?: 'date' | 'date-time';
  enum?: string[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  description?: string;
}

const NAMED = new Map<string, Schema>([
  ...(['string', 'number', 'integer', 'boolean', 'null', 'object'] as const).map((type): [string, Schema] => [
    type,
    { type },
  ]),
  ['array', { type: 'array', items: {} }],
  ['date', { type: 'string', format: 'date' }],
  ['datetime', { type: 'string', format: 'date-time' }],
  ['any', {}],
]);

const MAX_TYPE_LENGTH = 4000;

export const membersOf = (text: string): string[] => splitOutside(text, ',').filter(Boolean);

export const objectOf = (members: { name: string; schema: Schema; required: boolean }[]): Schema => ({
  type: 'object',
  properties: Object.fromEntries(members.map(({ name, schema }) => [name, schema])),
  required: members.filter(({ required }) => required).map(({ name }) => name),
});

export function parseType(written: string, range: Range, report: Report): Schema {
  const inner = (part: string): Schema => parseType(part, range, report);
  const invalid = (hint: string): Schema => {
    report.error('INVALID_TOOL_TYPE', range, `"${written.slice(0, 80)}" is not a type.`, hint);
    return {};
  };
  const text = unquote(written.trim());
  if (text.length > MAX_TYPE_LENGTH) return invalid(`Keep a type within ${MAX_TYPE_LENGTH} characters.`);
  if (text.endsWith('[]')) return { type: 'array', items: inner(text.slice(0, -2)) };
  if (/^\{.*\}$/s.test(text))
    return objectOf(
      membersOf(text.slice(1, -1)).map((member) => {
        const [, name = member, optional, type] = /^([^\s:?]+)\s*(\?)?\s*:(.+)$/s.exec(member) ?? [];
        return {
          name,
          required: !optional,
          schema: type ? inner(type) : invalid('Write each field as name: type.'),
        };
      }),
    );
  const [, generic, argument = ''] = /^(\w+)<(.+)>$/s.exec(text) ?? [];
  const listed = (): string[] => membersOf(argument.trim().replace(/^\[(.*)\]$/s, '$1'));
  if (generic === 'array') return { type: 'array', items: inner(argument) };
  if (generic === 'object') return inner(argument);
  if (generic === 'nullable') return { anyOf: [{ type: 'null' }, inner(argument)] };
  if (generic === 'union') return { anyOf: listed().map(inner) };
  if (generic === 'enum') return { type: 'string', enum: listed().map(unquote) };
  if (/^\p{Lu}[\p{L}\p{N}_]*$/u.test(text)) return {};
  return (
    NAMED.get(text) ??
    invalid(
      didYouMean(text, NAMED.keys()) ??
        'Use string, number, boolean, date, object, array, T[] or {field: T}.',
    )
  );
}

const FORMATS = { date: /^\d{4}-\d\d-\d\d$/, 'date-time': /^\d{4}-\d\d-\d\dT\d\d:\d\d/ };

function convertMembers(value: Values, { properties = {}, required = [] }: Schema): Values | undefined {
  if (required.some((name) => memberOf(value, name) === undefined)) return undefined;
  const entries = Object.entries(value).map(([name, member]) => {
    const unchecked = !Object.hasOwn(properties, name) || (member === null && !required.includes(name));
    return [name, unchecked ? member : convert(member, properties[name] ?? {})];
  });
  return entries.some(([, member]) => member === undefined) ? undefined : Object.fromEntries(entries);
}

/** The value as the declared type, or undefined when it cannot be one. */
export function convert(value: Value, schema: Schema): Value | undefined {
  if (schema.anyOf) {
    const fits = schema.anyOf.map((choice) => convert(value, choice)).filter((fit) => fit !== undefined);
    return fits.includes(value) ? value : fits[0];
  }
  switch (schema.type) {
    case undefined:
      return value;
    case 'null':
      return value === null ? null : undefined;
    case 'string': {
      const text = typeof value === 'object' ? undefined : String(value);
      if (text === undefined || (schema.format && !FORMATS[schema.format].test(text))) return undefined;
      return schema.enum?.includes(text) === false ? undefined : text;
    }
    case 'number':
    case 'integer': {
      const number = numberOf(value);
      // Digits that a double cannot hold would name another account or order.
      if (typeof value === 'string' && Math.abs(number ?? 0) > Number.MAX_SAFE_INTEGER) return undefined;
      return schema.type === 'number' || Number.isInteger(number) ? number : undefined;
    }
    case 'boolean':
      return typeof value === 'object' || !/^(true|yes|false|no)$/i.test(String(value))
        ? undefined
        : /^[ty]/i.test(String(value));
    case 'array': {
      const items = Array.isArray(value)
        ? value.map((item) => convert(item, schema.items ?? {}))
        : [undefined];
      return items.includes(undefined) ? undefined : (items as Value[]);
    }
    case 'object':
      return isMap(value) ? convertMembers(value, schema) : undefined;
  }
}
