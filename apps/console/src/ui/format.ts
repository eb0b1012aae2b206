const NOTHING = '–';

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

/** In its two largest units, such as `3h 20m`. */
export function duration(ms: number | null): string {
  if (ms === null) return NOTHING;
  if (ms < 9950) return `${Number((Math.max(0, ms) / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  const first = UNITS.findIndex(([, length]) => seconds >= length);
  const [[unit, length] = UNITS[3], next] = UNITS.slice(first);
  const rest = next ? Math.floor((seconds % length) / next[1]) : 0;
  return `${Math.floor(seconds / length)}${unit}${rest ? ` ${rest}${next?.[0]}` : ''}`;
}

/** Rounded down, so that 100% means every one. */
export const percent = (share: number | null): string =>
  share === null ? NOTHING : `${Math.floor(share * 1000 + 1e-9) / 10}%`;

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });
const DATED = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export function moment(iso: string): string {
  const date = new Date(iso);
  return (date.toDateString() === new Date().toDateString() ? CLOCK : DATED).format(date);
}

export const words = (name: string): string => name.replaceAll(/[_.]/g, ' ');

export const plain = (value: unknown): string =>
  typeof value === 'string' && value ? value : (JSON.stringify(value) ?? NOTHING);

/** Enough of a task's context to tell it from others with the same reason. A bare number would say nothing. */
export const summary = (context: object): string =>
  Object.entries(context)
    .map(([name, value]) => (typeof value === 'string' ? value : `${words(name)} ${plain(value)}`))
    .join(' · ');

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
