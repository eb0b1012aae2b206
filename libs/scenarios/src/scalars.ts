import type { Complain } from '@handback/language';
import { isPair, isScalar, visit, type Document, type Scalar } from 'yaml';

/** Below these keys, values are JSON. */
const DATA = new Set(
  'returns when body values called calls trace variables caller metadata fields'.split(' '),
);
/** The only numbers and flags elsewhere. `intent` and `implied` hold numbers by name. */
const TYPED = new Set(
  'status score apply processed hangs joins disconnects claims cancels agrees wants_person'.split(' '),
);
const CONFIDENCES = new Set(['intent', 'implied']);
/** Their keys are the author's names. */
const NAMED = new Set(['placeholders', 'answers']);

/** A code or a phone number: as a number it would lose a sign, zeros or digits. */
const isCode = ({ value, source = '' }: Scalar): boolean =>
  typeof value === 'number' && (!/^-?(0|[1-9]\d*)(\.\d+)?$/.test(source) || Math.abs(value) >= 2 ** 53);

/** YAML guesses a type for whatever is not quoted. This keeps what the author typed wherever text is meant. */
export function keepAsTyped(document: Document, complain: Complain): void {
  visit(document, {
    Scalar(place, node, path) {
      const { type, source, comment } = node;
      if (place === 'key' || type !== 'PLAIN' || !source) return;
      const keys = path.flatMap((each) => (isPair(each) && isScalar(each.key) ? String(each.key.value) : []));
      const [owner = '', key = ''] = keys.slice(-2);
      if (comment && /^\S/.test(comment))
        complain(
          node,
          `"#${comment}" is read as a comment.`,
          'Quote the whole text, or put a space after the #.',
        );
      if (!NAMED.has(owner) && keys.some((each) => DATA.has(each))) {
        if (/^(yes|no)$/i.test(source))
          complain(
            node,
            `${source} could be text or a flag.`,
            `Write true or false, or "${source}" in quotes.`,
          );
        if (isCode(node)) node.value = source;
      } else if (NAMED.has(owner) || !(TYPED.has(key) || CONFIDENCES.has(owner))) node.value = source;
    },
  });
}
