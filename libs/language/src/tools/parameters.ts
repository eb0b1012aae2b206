import type { Name, Range, Report } from '../diagnostic';
import { compileValue, readValue } from '../expressions/assignment';
import type { Expression } from '../expressions/compile';
import { Keys, type Reader } from '../source/keys';
import { below, entryOf, type Node } from '../source/outline';
import { splitOutside } from '../source/quotes';
import { itemsOf, rawValue, readBoolean, readChoice, readName, readText, readTexts } from '../source/scalars';
import { membersOf, objectOf, parseType, type Schema } from './types';

export interface Parameter {
  name: Name;
  schema?: Schema;
  description?: string;
  required?: boolean;
  default?: Expression;
  /** Who supplies it. Absent: whoever calls the tool. */
  source?: 'runtime' | 'system' | 'config' | 'auth' | 'expr';
  /** The variable or setting that `source` reads. The default is the parameter's name. */
  from?: string;
  computed?: Expression;
  hiddenFromModel?: boolean;
  hiddenFromTrace?: boolean;
}

export const isRequired = (parameter: Parameter): boolean => parameter.required ?? !parameter.default;

/** `over`, and whatever it leaves unsaid from `under`. */
export const overlay = <T extends object>(under: Partial<T> | undefined, over: T): T =>
  ({ ...under, ...Object.fromEntries(Object.entries(over).filter(([, value]) => value !== undefined)) }) as T;

/** Merges by name. The order is that of `over`, which positional calls follow. */
export function overlayParameters(under: Parameter[], over: Parameter[]): Parameter[] {
  const left = new Map(under.map((parameter) => [parameter.name.text, parameter]));
  const merged = over.map((parameter) => overlay(left.get(parameter.name.text), parameter));
  for (const { name } of over) left.delete(name.text);
  return [...merged, ...left.values()];
}

/** A bare word as a default is that word: nothing is in scope where a tool is declared. */
const literal = (expression: Expression): Expression =>
  expression.ast.type === 'path'
    ? { ...expression, reads: [], evaluate: () => expression.source }
    : expression;

/** `name: type`, `name?: type` or `name: type = literal`. */
function parseParameter(text: string, range: Range, report: Report): Parameter[] {
  const [declared = '', initial] = splitOutside(text, '=');
  const [, name, optional, type = ''] = /^([\p{L}_][\p{L}\p{N}_-]*)\s*(\?)?\s*:(.+)$/su.exec(declared) ?? [];
  if (!name) {
    report.error(
      'INVALID_TOOL_SIGNATURE',
      range,
      `"${text}" is not a parameter.`,
      'Write name: type, such as order_id: string.',
    );
    return [];
  }
  return [
    {
      name: { text: name, range },
      schema: parseType(type, range, report),
      required: optional ? false : undefined,
      default: initial === undefined ? undefined : literal(compileValue(initial, range, report)),
    },
  ];
}

export const parseParameters = (text: string, range: Range, report: Report): Parameter[] =>
  membersOf(text).flatMap((member) => parseParameter(member, range, report));

export const schemaOf = (parameters: Parameter[]): Schema =>
  objectOf(
    parameters.map((parameter) => ({
      name: parameter.name.text,
      schema: { ...parameter.schema, ...(parameter.description && { description: parameter.description }) },
      required: isRequired(parameter),
    })),
  );

function readSchemaKeys(keys: Keys, report: Report): Schema | undefined {
  const type = keys.read((node) => parseType(rawValue(node), node.valueRange, report), 'type');
  const members = keys.read(readParameters, 'properties', 'fields');
  const items = keys.read(readType, 'items');
  const choices = keys.read(readTexts, 'enum');
  if (members)
    return type?.type === 'array' ? { type: 'array', items: schemaOf(members) } : schemaOf(members);
  if (choices && (type?.type ?? 'string') === 'string') return { type: 'string', enum: choices };
  return items ? { type: 'array', items } : type;
}

/** A type on one line, or as `type`, `fields` and `items` keys, or as a block of `field: type` lines. */
export function readType(node: Node, report: Report): Schema {
  if (node.value) return parseType(rawValue(node), node.valueRange, report);
  const lines = below(node);
  if (!lines.some(({ key }) => /^(type|fields|properties|items)$/i.test(key ?? '')))
    return schemaOf(readParameters(node, report));
  const keys = new Keys(lines, report, 'a type');
  const schema = overlay(readSchemaKeys(keys, report), { description: keys.read(readText, 'description') });
  keys.done();
  return schema;
}

const readSource = readChoice(['model', 'runtime', 'system', 'config', 'auth', 'expr', 'computed']);

function readDetails(name: Name, keys: Keys, report: Report): Parameter {
  const written = keys.read(readSource, 'source', 'default_source');
  const source = written === 'computed' ? 'expr' : written === 'model' ? undefined : written;
  const hidden = keys.read(readBoolean, 'hidden');
  const isHidden = (key: string): boolean | undefined => keys.read(readBoolean, key) === false || hidden;
  const value = source && keys.node('value');
  const parameter: Parameter = {
    name,
    schema: readSchemaKeys(keys, report),
    description: keys.read(readText, 'description'),
    required: keys.read(readBoolean, 'required'),
    default: keys.read((node) => literal(readValue(node, report)), 'default'),
    source,
    from: value && source !== 'expr' ? readName(value, report).text : undefined,
    computed:
      source === 'expr'
        ? compileValue(
            value ? readText(value, report) : `context.${name.text}`,
            value?.valueRange ?? name.range,
            report,
          )
        : undefined,
    hiddenFromModel: isHidden('visibility_model'),
    hiddenFromTrace: isHidden('visibility_trace'),
  };
  keys.notRun('value', 'lookup', 'pii_access');
  keys.done();
  return parameter;
}

/** `name: type` lines, `name:` blocks, or the `- name:` items of an exported project. */
export const readParameters: Reader<Parameter[]> = (node, report) =>
  itemsOf(node).flatMap((item) => {
    const entry = entryOf(item);
    const isListed = item.dash && entry.length > 1 && entry.some(({ key }) => key?.toLowerCase() === 'name');
    if (isListed) {
      const keys = new Keys(entry, report, 'a parameter');
      return readDetails(keys.read(readName, 'name') as Name, keys, report);
    }
    const keys = new Keys(below(item), report, 'a parameter');
    if (item.key && !item.value) return readDetails({ text: item.key, range: item.range }, keys, report);
    return parseParameter(item.text, item.range, report).map((parameter) =>
      overlay(parameter, readDetails(parameter.name, keys, report)),
    );
  });
