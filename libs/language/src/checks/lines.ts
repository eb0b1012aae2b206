import { didYouMean, type Report } from '../diagnostic';
import { ENGLISH } from '../lines/en';
import type { Program } from '../program';
import { readingsIn } from '../reads';

const KEYS = Object.keys(ENGLISH);

const replacesLine = (key: string): boolean =>
  Object.hasOwn(ENGLISH, key) || /^(gather_field_label|error_llm)_/.test(key);

/** `MESSAGES` and locale files take any key, so a slip in one would leave the built-in line in place. */
export function checkLineKeys({ agents, locales }: Program, report: Report): void {
  const all = [...agents.values()];
  for (const [key, { range }] of all.flatMap(({ messages }) => [...messages])) {
    if (replacesLine(key)) continue;
    const hint = didYouMean(key, KEYS);
    report[hint ? 'warn' : 'advise'](
      'UNKNOWN_MESSAGE_KEY',
      range,
      `No built-in line has the key "${key}", so this is never sent.`,
      hint ?? 'Remove it, or move it to TEMPLATES.',
    );
  }
  if (!locales.size) return;
  const read = new Set(all.flatMap((agent) => readingsIn(agent).flatMap(({ reads }) => reads)));
  for (const [owned, { range }] of [...locales.values()].flatMap((texts) => [...texts])) {
    const key = owned.slice(owned.indexOf(' ') + 1);
    const hint = !replacesLine(key) && !read.has(`locale.${key}`) && didYouMean(key, KEYS);
    if (hint)
      report.warn(
        'UNKNOWN_MESSAGE_KEY',
        range,
        `No built-in line has the key "${key}", and no template reads it.`,
        hint,
      );
  }
}
