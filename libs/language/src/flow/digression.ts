import type { Name, Report } from '../diagnostic';
import type { Expression } from '../expressions/compile';
import { readTest } from '../expressions/condition';
import { Keys } from '../source/keys';
import { entryOf, type Node } from '../source/outline';
import { readText, readTexts } from '../source/scalars';
import { flatten, readActions, type Action } from './actions';

/** What a flow does when the customer raises another subject. A sub-intent is one that stays on its step. */
export interface Digression {
  intent: Name;
  keywords: string[];
  condition?: Expression;
  actions: Action[];
}

function readDigression(item: Node, report: Report): Digression | undefined {
  if (!item.dash) {
    report.error('E260', item.range, 'A digression starts with a dash.', 'Write "- INTENT: name".');
    return undefined;
  }
  const keys = new Keys(entryOf(item), report, 'a digression');
  const intent = keys.require(
    (node) => ({ text: readText(node, report), range: node.valueRange }),
    item.range,
    'INTENT',
  );
  const [keywords, condition] = [keys.gather(readTexts, 'KEYWORDS'), keys.read(readTest(), 'CONDITION')];
  const actions = readActions(keys.rest(), report, 'E268');
  if (intent && /\s/.test(intent.text))
    report.warn(
      'W260',
      intent.range,
      "An intent's name has no spaces.",
      'Use underscores, and put the phrase under KEYWORDS.',
    );
  for (const action of flatten(actions)) {
    if (action.type === 'delegate' && !action.returns && actions.at(-1) !== action) {
      report.error(
        'E265',
        action.to.range,
        'The actions after this delegate would never run.',
        'Add RETURN: true to it.',
      );
    }
  }
  return intent && { intent, keywords, condition, actions };
}

export function readDigressions(items: Node[], report: Report): Digression[] {
  const digressions = items.flatMap((item) => readDigression(item, report) ?? []);
  for (const digression of digressions) {
    const { text, range } = digression.intent;
    const first = digressions.find(({ intent }) => intent.text === text);
    if (first !== digression && !first?.condition)
      report.error(
        'DUPLICATE_DIGRESSION_INTENT',
        range,
        `There is already a digression for ${text}.`,
        'Merge the two.',
      );
  }
  return digressions;
}
