import type { DeskOpening } from '@handback/contracts';
import { partsOf, summary } from '../wording';

const MAX_SECTION = 3000;
const MAX_SECTIONS = 10;
const MAX_DECISIONS = 20;

export const escape = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Slack's `<@U1>`, `<#C1|name>` and `<url|label>` as a customer can read them. */
export const unescape = (text: string): string =>
  text
    .replace(/<([^<>|]*)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => {
      if (/^[@#!]/.test(target))
        return (target.startsWith('#') ? '#' : '@') + (label ?? target).replace(/^[@#!]/, '');
      return !label || target.endsWith(label) ? (label ?? target) : `${label} (${target})`;
    })
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&');

const plainText = (text: string): object => ({ type: 'plain_text', text, emoji: false });

export const section = (text: string): object => ({ type: 'section', text: plainText(text) });

/** The summary: what fits on the thread's first message, and what must follow in the thread. */
export function card(opening: DeskOpening): { shown: string[]; rest: string } {
  const parts = partsOf({ id: '', text: summary(opening) }, MAX_SECTION, escape).map(({ text }) => text);
  return { shown: parts.slice(0, MAX_SECTIONS), rest: unescape(parts.slice(MAX_SECTIONS).join('')) };
}

/** A reviewer must be able to say both yes and no, however few decisions the agent names. */
function choices(named: string[]): string[] {
  if (named.length > 1) return named.slice(0, MAX_DECISIONS);
  const [only = 'approved'] = named;
  return /^(reject|den[iy]|declin)/i.test(only) ? ['approved', only] : [only, 'rejected'];
}

const button = (action_id: string, label: string, value = action_id): object => ({
  type: 'button',
  action_id,
  value,
  text: plainText(label.slice(0, 75)),
});

export const controls = ({ decisions }: DeskOpening, prefix: string): object[] => [
  section(
    escape(
      `Start a reply with "${prefix} " to send it to the customer. Everything else in this thread stays here.`,
    ),
  ),
  {
    type: 'actions',
    elements: [
      button('take', 'Take'),
      ...(decisions
        ? choices(decisions).map((decision, index) => button(`decide-${index}`, decision, decision))
        : [button('finish', 'Finish')]),
    ],
  },
];
