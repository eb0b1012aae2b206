import type { Name, Report } from '../diagnostic';
import type { Expression } from '../expressions/compile';
import { readTest } from '../expressions/condition';
import { readTemplate, type Template } from '../expressions/template';
import { Keys } from '../source/keys';
import { below, entryOf, type Node } from '../source/outline';
import {
  inlineItems,
  itemsOf,
  readBoolean,
  readChoice,
  readName,
  readNames,
  readNumber,
  readText,
  readTexts,
} from '../source/scalars';
import { readEntityRef } from './entities';
import { readExtraction, readType, readValidation, type FieldType } from './field-rules';
import { readDefault } from './memory';
import { readMasking, type Masking } from './sensitivity';

export type { FieldType };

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

function readActivation(node: Node, report: Report): Pick<Partial<Field>, 'required' | 'activeWhen'> {
  if (node.value && !node.value.startsWith('{'))
    return readChoice(['required', 'optional', 'progressive'])(node, report) === 'optional'
      ? { required: false }
      : {};
  const keys = new Keys(itemsOf(node), report, 'activation');
  const activeWhen = keys.require(readTest(), node.range, 'when');
  keys.done();
  return { activeWhen };
}

function readInfer(keys: Keys, report: Report, base: Field['infer']): Field['infer'] {
  const infers = keys.read(readBoolean, 'infer') ?? base !== undefined;
  const [least, confirm] = [keys.node('infer_confidence'), keys.node('infer_confirm')];
  const confidence = (least && readNumber(least, report)) ?? base?.confidence ?? 0.8;
  if (least && (confidence < 0 || confidence > 1))
    report.error(
      'INVALID_NUMBER',
      least.valueRange,
      'infer_confidence runs from 0 to 1.',
      'Write it like 0.8.',
    );
  if (infers)
    return { confidence, confirm: (confirm && readBoolean(confirm, report)) ?? base?.confirm ?? true };
  for (const node of [least, confirm]) if (node) report.notRun(node.range, `${node.key} without infer: true`);
  return undefined;
}

/** Reports keys that make no sense together. */
function checkField(field: Field, lacksRule: boolean, inStep: boolean, report: Report): void {
  const { text, range } = field.name;
  if (field.type === 'enum' && !field.options.length)
    report.error(
      'GATHER_ENUM_WITHOUT_OPTIONS',
      range,
      `${text} is an enum with no options, so no answer can fill it.`,
      'Add options: [first, second].',
    );
  if (field.list && field.range)
    report.error(
      'INVALID_GATHER_FIELD',
      range,
      `${text} cannot be both a list and a range.`,
      'Keep one of them.',
    );
  if (field.default && !field.required)
    report.warn(
      'W822',
      range,
      `${text} is optional, so its default does nothing.`,
      'A default is never stored. For a starting value, use INITIAL under MEMORY.',
    );
  if (!lacksRule) return;
  // A type can reject an answer too, so here the retry keys still have work to do.
  const isChecked = !['string', 'free_text', 'password', 'location'].includes(field.type);
  if (isChecked && inStep) return;
  report[isChecked || inStep ? 'warn' : 'error'](
    inStep ? 'W174' : 'GATHER_VALIDATION_RULE_REQUIRED',
    range,
    isChecked
      ? `Handback retries ${text} when its type rejects an answer; Kore.ai's runtime also needs a validate rule.`
      : `${text} says how to validate or retry, and has no rule to fail.`,
    'Add a validate line.',
  );
}

/** Reads one field's keys. A step's field starts from its top-level namesake, `inherited`. */
export function readField(
  name: Name,
  nodes: Node[],
  report: Report,
  inherited?: Partial<Field>,
  inStep = true,
): Field {
  const keys = new Keys(nodes, report, 'a GATHER field');
  const entity = keys.read(readEntityRef, 'entity_ref');
  const base = { ...inherited, ...entity, masking: entity?.masking ?? inherited?.masking };
  const semantics = new Keys(keys.gather(itemsOf, 'semantics'), report, 'semantics');
  const process = keys.read(readChoice(['REGEX', 'LLM', 'CODE']), 'validation_process');
  const rule = readValidation(keys, process, report);
  const options =
    keys.read(readTexts, 'options') ??
    semantics.read(readTexts, 'enum_set') ??
    rule?.options ??
    base.options ??
    [];
  const type = keys.read(readType('UNKNOWN_GATHER_TYPE'), 'type') ?? base.type ?? 'string';
  const activation = keys.read(readActivation, 'activation');
  const isNeverAsked = keys.read(readChoice(['ask', 'extract_only']), 'prompt_mode') === 'extract_only';
  const required = keys.read(readBoolean, 'required') ?? base.required ?? true;
  const retryPrompt = keys.read(readTemplate, 'retry_prompt');
  const maxRetries = keys.read(readNumber, 'max_retries');
  const field: Field = {
    name,
    type: options.length && ['string', 'free_text'].includes(type) ? 'enum' : type,
    prompt: keys.read(readTemplate, 'prompt') ?? base.prompt,
    description: keys.read(readText, 'description') ?? base.description,
    required: required && !isNeverAsked && activation?.required !== false,
    default: keys.read(readDefault, 'default') ?? base.default,
    options,
    pattern: rule?.pattern ?? base.pattern,
    criterion: rule?.criterion ?? base.criterion,
    temporal: semantics.read(readChoice(['past', 'future', 'any']), 'temporal') ?? base.temporal,
    retryPrompt: retryPrompt ?? base.retryPrompt,
    maxRetries: maxRetries ?? base.maxRetries,
    masking: readMasking(keys, report, name.text, type === 'password') ?? base.masking,
    transient: keys.read(readBoolean, 'transient') ?? false,
    synonyms: base.synonyms,
    hints: [...(base.hints ?? []), ...keys.gather(readTexts, 'extraction_hints')],
    extraction: readExtraction(keys, report) ?? base.extraction,
    strategy: keys.read(readChoice(['auto', 'ml', 'llm', 'hybrid', 'pattern']), 'strategy') ?? base.strategy,
    list: keys.read(readBoolean, 'list') ?? base.list,
    range: keys.read(readBoolean, 'range') ?? base.range,
    infer: readInfer(keys, report, base.infer),
    dependsOn: keys.read(readNames, 'depends_on') ?? base.dependsOn,
    activeWhen: activation?.activeWhen ?? base.activeWhen,
  };
  const hasRule = (rule ?? field.pattern ?? field.criterion) !== undefined;
  checkField(field, !hasRule && (retryPrompt ?? maxRetries ?? process) !== undefined, inStep, report);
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

/** Reads `name:` blocks, `- name`, `- name: optional`, `- name: default=x` and `- name: x` with the name as a key. A step gives `bases`. */
export function readFields(items: Node[], report: Report, bases?: Field[]): Field[] {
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
    const base = bases?.find((other) => other.name.text === name.text);
    const inherited = base ? { ...base, default: own.default ?? base.default } : own;
    return readField(name, nodes, report, inherited, bases !== undefined);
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
