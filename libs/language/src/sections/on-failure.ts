import { readTemplate, type Template } from '../expressions/template';
import type { Reader } from '../source/keys';
import { verbOf } from '../source/scalars';

export type OnFailure = { action: 'continue' | 'escalate' } | { action: 'respond'; text?: Template };

export const readOnFailure =
  (code: string): Reader<OnFailure | undefined> =>
  (node, report) => {
    const { verb, argument } = verbOf(node);
    if (verb === 'RESPOND')
      return { action: 'respond', text: argument.value ? readTemplate(argument, report) : undefined };
    if (!argument.value && (verb === 'CONTINUE' || verb === 'ESCALATE'))
      return { action: verb === 'CONTINUE' ? 'continue' : 'escalate' };
    report.error(
      code,
      node.valueRange,
      'This is not an ON_FAILURE action.',
      'Write CONTINUE, ESCALATE or RESPOND "text".',
    );
    return undefined;
  };
