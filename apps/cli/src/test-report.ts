import { join } from 'node:path';
import type { ScenarioStep } from '@handback/contracts';
import type { Range } from '@handback/language';
import type { Coverage, Result } from '@handback/scenarios';
import { Duration } from 'luxon';

const KINDS = { route: 'routes', return: 'returns', failure: 'failure paths' };

const placeOf = (dir: string, { file, line, column }: Range): string =>
  `${join(dir, file)}:${line}:${column}`;
const indented = (lead: string, text: string): string =>
  lead + text.replaceAll('\n', `\n${' '.repeat(lead.length)}`);

/** What a step does that the transcript would not show. */
function asidesOf({
  after = 0,
  wait = 0,
  person,
  reviewer,
  session,
  survey,
  callback,
}: ScenarioStep): string[] {
  const time =
    after + wait
      ? [
          `${Duration.fromMillis(after + wait, { locale: 'en' })
            .rescale()
            .toHuman()} later`,
        ]
      : [];
  const actions = Object.entries({
    person: person?.says ? undefined : person,
    reviewer,
    session,
    survey,
    callback,
  });
  return [...time, ...actions.flatMap(([who, what]) => (what ? `${who}: ${JSON.stringify(what)}` : []))];
}

/** The conversation up to the step that failed, then each difference at its line. */
export function formatFailure(dir: string, { played, differences }: Result): string {
  const conversation = played.flatMap(({ step, seen }) => [
    ...asidesOf(step).map((aside) => `    (${aside})`),
    ...seen.said.map(({ role, name = 'Person', content }) =>
      indented(`    ${role === 'user' ? 'Customer' : name}: `, content),
    ),
  ]);
  const side = (label: string, lines?: string[]): string[] =>
    (lines?.length === 0 ? ['(nothing)'] : (lines ?? [])).map((line, at) =>
      indented(`    ${(at ? '' : label).padEnd(10)}`, line),
    );
  const found = differences.map(({ range, message, expected, actual }) =>
    [`  ${placeOf(dir, range)}: ${message}`, ...side('expected', expected), ...side('actual', actual)].join(
      '\n',
    ),
  );
  return [conversation.join('\n'), ...found].join('\n\n');
}

export function formatCoverage(dir: string, coverage: Coverage): string {
  const paths = coverage.paths();
  const totals = Object.entries(KINDS).map(([kind, name]) => {
    const all = paths.filter((path) => path.kind === kind);
    return `${all.filter(({ taken }) => taken).length} of ${all.length} ${name}`;
  });
  const missed = paths
    .filter(({ taken }) => !taken)
    .map(({ range, what }) => `  ${placeOf(dir, range)}: ${what}`);
  return [`The tests took ${totals.join(', ')}.${missed.length ? ' In none of them:' : ''}`, ...missed].join(
    '\n',
  );
}
