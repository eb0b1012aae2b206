import { didYouMean, type Name, type Report } from '../diagnostic';
import type { Expression } from '../expressions/compile';
import { patternOf } from '../expressions/pattern';
import { readTemplate, type Template } from '../expressions/template';
import { Keys } from '../source/keys';
import { below, entryOf, type Node } from '../source/outline';
import {
  inlineItems,
  itemsOf,
  readBoolean,
  readChoice,
  readName,
  readNumber,
  readText,
  readTexts,
} from '../source/scalars';
import { readDefault } from './memory';
import { readMasking, type Masking } from './sensitivity';

const TYPES = {
  string: 'string',
  text: 'free_text',
  free_text: 'free_text',
  pattern: 'string',
  password: 'password',
  passcode: 'password',
  number: 'number',
  float: 'number',
  integer: 'integer',
  currency: 'currency',
  boolean: 'boolean',
  date: 'date',
  datetime: 'datetime',
  email: 'email',
  phone: 'phone',
  enum: 'enum',
  location: 'location',
} as const;

export type FieldType = (typeof TYPES)[keyof typeof TYPES];

export interface Field {
  name: Name;
  type: FieldType;
  prompt?: Template;
  description?: string;
  required: boolean;
  /** A field with a default is never asked for. The default itself is not stored. */
  default?: Expression;
  options: string[];
  /** An RE2 pattern that an answer must match. */
  pattern?: string;
  temporal?: 'past' | 'future' | 'any';
  retryPrompt?: Template;
  maxRetries?: number;
  /** Set on a sensitive field. */
  masking?: Masking;
  transient: boolean;
  /** Other words for a value, by the value that is stored. */
  synonyms?: Map<string, string[]>;
  /** Guidance for a model. A short one is also another name for the field. */
  hints?: string[];
  /** An RE2 pattern that finds the value. An entity's looks only in an answer, the field's own in every message. */
  extraction?: { pattern: string; group: number; everywhere: boolean };
  /** A rule in plain words, which only a model can judge. */
  criterion?: string;
  /** `pattern` and `ml` keep a model from filling the field. */
  strategy?: 'auto' | 'ml' | 'llm' | 'hybrid' | 'pattern';
  list?: boolean;
  range?: boolean;
  /** Set when a value may be taken from what the customer only implied. */
  infer?: { confidence: number; confirm: boolean };
  dependsOn?: Name[];
  activeWhen?: Expression;
}

function readType(node: Node, report: Report): FieldType {
  const text = readText(node, report).toLowerCase();
  if (Object.hasOwn(TYPES, text)) return TYPES[text as keyof typeof TYPES];
  const names = Object.keys(TYPES);
  report.warn(
    'UNKNOWN_GATHER_TYPE',
    node.valueRange,
    `"${text}" is not a field type, so answers are kept as text.`,
    didYouMean(text, names) ?? `Use one of: ${names.join(', ')}.`,
  );
  return 'string';
}

function readRule(node: Node, report: Report): Pick<Partial<Field>, 'options' | 'pattern'> {
  const rule = readText(node, report);
  const listed = /^enum\((.*)\)$/.exec(rule)?.[1];
  if (listed !== undefined) return { options: readTexts({ ...node, value: listed }, report) };
  // Authors write both \d and \\d.
  const pattern = rule.replaceAll('\\\\', '\\');
  if (!patternOf(pattern)) {
    report.error(
      'INVALID_VALIDATION_PATTERN',
      node.valueRange,
      'This is not a pattern that RE2 accepts.',
      'Keep it under 500 characters, with no lookaround or backreferences.',
    );
  } else if (/^(min|max|range|length)\w*\(.*\)$/i.test(rule)) {
    report.warn(
      'VALIDATION_IS_PATTERN',
      node.valueRange,
      `${rule} is read as a regular expression, so it rejects nearly every answer.`,
      'Test the value in a CONSTRAINTS rule instead.',
    );
  }
  return { pattern };
}

/** Reads one field's keys. A step's field starts from its top-level namesake, `base`. */
export function readField(name: Name, nodes: Node[], report: Report, base?: Partial<Field>): Field {
  const keys = new Keys(nodes, report, 'a GATHER field');
  const semantics = new Keys(keys.gather(itemsOf, 'semantics'), report, 'semantics');
  const rule = keys.read(readRule, 'validate', 'validation');
  const options =
    keys.read(readTexts, 'options') ??
    semantics.read(readTexts, 'enum_set') ??
    rule?.options ??
    base?.options ??
    [];
  const type = keys.read(readType, 'type') ?? base?.type ?? 'string';
  const field: Field = {
    name,
    type: options.length && type === 'string' ? 'enum' : type,
    prompt: keys.read(readTemplate, 'prompt') ?? base?.prompt,
    description: keys.read(readText, 'description') ?? base?.description,
    required: keys.read(readBoolean, 'required') ?? base?.required ?? true,
    default: keys.read(readDefault, 'default') ?? base?.default,
    options,
    pattern: rule?.pattern ?? base?.pattern,
    temporal: semantics.read(readChoice(['past', 'future', 'any']), 'temporal') ?? base?.temporal,
    retryPrompt: keys.read(readTemplate, 'retry_prompt') ?? base?.retryPrompt,
    maxRetries: keys.read(readNumber, 'max_retries') ?? base?.maxRetries,
    masking: readMasking(keys, report, name.text, type === 'password') ?? base?.masking,
    transient: keys.read(readBoolean, 'transient') ?? false,
  };
  if (field.type === 'enum' && !options.length) {
    report.error(
      'GATHER_ENUM_WITHOUT_OPTIONS',
      name.range,
      `${name.text} is an enum with no options, so no answer can fill it.`,
      'Add options: [first, second].',
    );
  }
  keys.notRun(
    'entity_ref',
    'validation_process',
    'activation',
    'depends_on',
    'list',
    'range',
    'extraction_hints',
    'extraction_pattern',
    'extraction_group',
    'strategy',
    'prompt_mode',
    'infer',
    'infer_confidence',
    'infer_confirm',
  );
  keys.notRun(
    'preferences',
    'satisfied_by',
    'pii_pattern_ref',
    'message_key',
    'ASR',
    'DTMF',
    'VOICE',
    'SECURE_INPUT',
  );
  semantics.done();
  keys.done('W170');
  return field;
}

/** Reads `name:` blocks, `- name`, `- name: optional`, `- name: default=x` and `- name: x` with the name as a key. */
export function readFields(items: Node[], report: Report, bases: Field[] = []): Field[] {
  return items.map((item) => {
    const [word, fallback] = item.key ? item.value.split(/\s*=\s*/, 2) : [];
    const exported =
      item.dash &&
      item.key?.toLowerCase() === 'name' &&
      word &&
      !['required', 'optional', 'default'].includes(word);
    const name = readName(
      exported
        ? { ...item, children: [] }
        : { ...item, value: item.key ?? item.text, valueRange: item.range, children: [] },
      report,
    );
    const inline = !exported && word?.startsWith('{');
    const nodes = exported ? entryOf(item).slice(1) : inline ? inlineItems(item) : below(item);
    if (word && !exported && !inline && !['required', 'optional', 'default'].includes(word.toLowerCase())) {
      report.error(
        'INVALID_GATHER_FIELD',
        item.valueRange,
        `"${item.value}" cannot follow a field's name.`,
        'Put prompt:, type: and the other keys on deeper lines.',
      );
    }
    const own = {
      required: !word || !['optional', 'default'].includes(word.toLowerCase()),
      default: fallback === undefined ? undefined : readDefault({ ...item, value: fallback }, report),
    };
    return readField(name, nodes, report, bases.find((base) => base.name.text === name.text) ?? own);
  });
}

export function readGather(section: Node, report: Report): Field[] {
  if (section.value) {
    report.error(
      'INLINE_TOP_LEVEL_GATHER',
      section.valueRange,
      'A top-level GATHER cannot list its fields on one line.',
      'Give each field a "name:" block of its own.',
    );
  }
  const dashed = section.children.find((item) => item.dash);
  if (dashed) {
    report.warn(
      'NOT_PORTABLE',
      dashed.range,
      "Handback reads these dash items as fields; Kore.ai's runtime ignores them.",
      'Write "name:" with no dash.',
    );
  }
  return readFields(section.children, report);
}
