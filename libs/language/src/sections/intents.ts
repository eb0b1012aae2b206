import type { Name, Report } from '../diagnostic';
import { Keys } from '../source/keys';
import { entryOf, type Node } from '../source/outline';
import { isQuoted } from '../source/quotes';
import { itemsOf, readChoice, readName, readText, readTexts } from '../source/scalars';

export interface Intent {
  name: Name;
  description?: string;
  keywords: string[];
}

export interface Intents {
  categories: Intent[];
  /** Whether words alone may decide the intent when the project has a model. */
  lexicalFallback: 'never' | 'when_unavailable' | 'always';
}

function addKeywords(categories: Intent[], nlu: Node[], report: Report): void {
  const keys = new Keys(nlu, report, 'NLU');
  for (const item of keys.gather(itemsOf, 'categories')) {
    const entry = new Keys(entryOf(item), report, 'an NLU category');
    const name = entry.require(readName, item.range, 'NAME');
    const keywords = entry.gather(readTexts, 'PATTERNS');
    entry.done();
    const declared = categories.find((category) => category.name.text === name?.text);
    if (declared) declared.keywords.push(...keywords);
    else if (name) categories.push({ name, keywords });
  }
  // These are read with the agent's other entities.
  keys.all('entities');
  keys.notRun(
    'intents',
    'embeddings',
    'glossary',
    'models',
    'languages',
    'language_models',
    'evaluation',
    'config_file',
  );
  keys.done();
}

export function readIntents(nodes: Node[], nlu: Node[], report: Report): Intents {
  const keys = new Keys(nodes, report, 'INTENTS');
  const lexicalFallback =
    keys.read(readChoice(['never', 'when_unavailable', 'always'], 'W460'), 'LEXICAL_FALLBACK') ??
    'when_unavailable';
  const categories: Intent[] = [];
  for (const node of keys.rest()) {
    const name = { text: node.key ?? node.text, range: node.range };
    if (/\s/.test(name.text)) {
      report.error(
        'INVALID_NAME',
        node.range,
        `"${name.text}" is not an intent's name.`,
        'Write name: "description".',
      );
    } else if (categories.some((other) => other.name.text === name.text)) {
      report.warn(
        'W462',
        node.range,
        `The intent ${name.text} is declared twice; the first one counts.`,
        'Remove one.',
      );
    } else {
      if (name.text.includes('-') || (node.key && node.value && !isQuoted(node.value)))
        report.warn(
          'W463',
          node.range,
          "Handback reads this intent; Kore.ai's runtime drops it.",
          'Put the description in quotes, and use no hyphen in the name.',
        );
      categories.push({ name, description: node.key ? readText(node, report) : undefined, keywords: [] });
    }
  }
  addKeywords(categories, nlu, report);
  return { categories, lexicalFallback };
}
