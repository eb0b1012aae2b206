import { isMap, nodesOf, patternOf, type Guardrail, type Value } from '@handback/language';

type Fires = (text: string) => boolean;

const FOUND_BY: Record<string, string | undefined> = {
  'abl.contains_email': String.raw`[^\s@]+@[^\s@]+\.\pL{2,}`,
  'abl.contains_url': String.raw`(?i)\b(https?://|www\.)\S+`,
};

/** What a check looks for, as patterns. */
function patternsOf({ check }: Guardrail): string[] {
  return (check ? nodesOf(check.ast) : []).flatMap((node) => {
    const [name, sought] =
      node.type === 'call'
        ? [node.name, node.args[1]]
        : node.type === 'binary'
          ? [node.operator, node.right]
          : [''];
    if (sought?.type !== 'literal' || typeof sought.value !== 'string') return FOUND_BY[name] ?? [];
    if (name === 'contains') return `\\Q${sought.value}\\E`;
    return name === 'matches' || name === 'abl.matches_pattern' ? sought.value : [];
  });
}

const redact = (guardrail: Guardrail, text: string): string =>
  patternsOf(guardrail).reduce(
    (left, pattern) => patternOf(pattern)?.matcher(left).replaceAll('[REDACTED]') ?? left,
    text,
  );

/** Keeps as many whole words as pass. */
function truncate(text: string, fires: Fires): string {
  const words = text.split(/(?<=\S)(?=\s)/);
  let [kept, tooMany] = [0, words.length + 1];
  while (tooMany - kept > 1) {
    const middle = (kept + tooMany) >> 1;
    if (fires(words.slice(0, middle).join(''))) tooMany = middle;
    else kept = middle;
  }
  return words.slice(0, kept).join('');
}

function repairText(guardrail: Guardrail, text: string, fires: Fires): string {
  const { action, fix } = guardrail;
  if (action === 'filter')
    return text
      .split(/(?<=[.!?]\s|\n)/)
      .filter((sentence) => !fires(sentence))
      .join('')
      .trim();
  if (action === 'redact' || fix === 'redact_pii') return redact(guardrail, text);
  if (fix === 'truncate') return truncate(text, fires);
  if (fix === 'strip_html') return text.replace(/<\/?[a-z!][^<>]*>/gi, '');
  return fix === 'normalize' ? text.normalize('NFKC').replace(/\s+/g, ' ').trim() : text;
}

/** Applies `redact`, `filter` or `fix` to every text within the content. The caller checks the result again. */
export function repaired(guardrail: Guardrail, content: Value, fires: Fires): Value {
  if (typeof content === 'string') return repairText(guardrail, content, fires);
  if (Array.isArray(content)) return content.map((item) => repaired(guardrail, item, fires));
  if (!isMap(content)) return content;
  return Object.fromEntries(
    Object.entries(content).map(([key, member]) => [key, repaired(guardrail, member, fires)]),
  );
}
