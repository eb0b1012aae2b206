import { didYouMean, type Report } from '../diagnostic';
import { Keys, type Reader } from '../source/keys';
import { below, entryOf, type Node } from '../source/outline';
import { itemsOf, readBoolean, readName, readText, readTexts } from '../source/scalars';
import { unquote } from '../source/quotes';
import { readPattern, readRule, readType, type FieldType } from './field-rules';
import type { Field } from './gather';
import { REDACT } from './sensitivity';

/** What a field inherits through `entity_ref`. */
export type Entity = Partial<Field>;

/** The entities read so far, by file and name. Like templates, they reach each field's reader through its report. */
const defined = new WeakMap<Report, Map<string, Map<string, Entity>>>();

const entitiesIn = (file: string, report: Report): Map<string, Entity> =>
  defined.getOrInsert(report, new Map()).getOrInsert(file, new Map());

function readSynonyms(keys: Keys, values: string[], report: Report): Entity['synonyms'] {
  const synonyms = keys.gather(itemsOf, 'SYNONYMS').flatMap((item): [string, string[]][] => {
    const [, written, list] = item.key
      ? [item.text, item.key, item.value]
      : (/^(.+?):(.*)$/.exec(item.text) ?? []);
    const value = unquote(written ?? '');
    if (written !== undefined && (!values.length || values.includes(value)))
      return [[value, readTexts({ ...item, value: list?.trim() ?? '' }, report)]];
    report.error(
      'UNKNOWN_ENTITY_VALUE',
      item.range,
      `"${value || item.text}" is not one of this entity's VALUES.`,
      didYouMean(value, values) ?? 'Write value: [other, words].',
    );
    return [];
  });
  return synonyms.length ? new Map(synonyms) : undefined;
}

function readEntity(keys: Keys, usualType: FieldType, report: Report): Entity {
  const values = keys.gather(readTexts, 'VALUES');
  const synonyms = readSynonyms(keys, values, report);
  const rule = keys.read(readRule, 'VALIDATION');
  const pattern = keys.read(readPattern, 'PATTERN');
  const type = keys.read(readType('W172'), 'TYPE') ?? usualType;
  const entity = {
    type,
    options: values.length
      ? values
      : (rule?.options ?? (type === 'enum' ? [...(synonyms?.keys() ?? [])] : [])),
    synonyms,
    pattern: rule?.pattern,
    extraction: pattern === undefined ? undefined : { pattern, group: 0, everywhere: false },
    hints: keys.gather(readTexts, 'EXTRACTION_HINTS'),
    description: keys.read(readText, 'DESCRIPTION'),
    masking: keys.read(readBoolean, 'SENSITIVE') ? REDACT : undefined,
  };
  keys.done();
  return entity;
}

/** Reads `ENTITIES`, and `entities` under `NLU`. */
export function defineEntities(nodes: Node[], nlu: Node[], report: Report): void {
  const listed = new Keys(nlu, report, 'NLU').gather(itemsOf, 'entities');
  for (const node of [...nodes, ...listed]) {
    const isListed = node.dash && node.key?.toUpperCase() === 'NAME';
    const lines = isListed ? entryOf(node) : below(node);
    const keys = new Keys(lines, report, 'an entity');
    const name = (isListed ? keys.read(readName, 'NAME')?.text : node.key) ?? node.text;
    const lower = lines.find(({ key }) => key && key !== key.toUpperCase());
    if (lower && !isListed)
      report.warn(
        'W171',
        lower.range,
        "Kore.ai's runtime reads an entity's keys only in upper case.",
        `Write ${lower.key?.toUpperCase()}.`,
      );
    if (node.value && !isListed)
      report.error(
        'INVALID_ENTITY',
        node.valueRange,
        "Nothing can follow an entity's name.",
        'Put TYPE, VALUES and the other keys on deeper lines.',
      );
    entitiesIn(node.range.file, report).set(
      name,
      readEntity(keys, listed.includes(node) ? 'enum' : 'string', report),
    );
  }
}

export const readEntityRef: Reader<Entity | undefined> = (node, report) => {
  const name = readText(node, report);
  const entities = entitiesIn(node.range.file, report);
  if (!entities.has(name))
    report.error(
      'UNKNOWN_ENTITY',
      node.valueRange,
      `This file defines no entity named "${name}".`,
      didYouMean(name, entities.keys()) ?? 'Define it under ENTITIES.',
    );
  return entities.get(name);
};
