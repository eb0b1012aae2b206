import { Report } from './diagnostic';
import { readSettings } from './settings';

it.each([
  ['Windows line ends', 'entry: Desk\r\nretention: 1s\r\n'],
  ['bare carriage returns', 'entry: Desk\rretention: 1s\r'],
  ['no-break spaces', '\u00a0entry:\u00a0Desk\n\u00a0retention:\u00a0 1s\n'],
])('reads settings saved with %s', (_, source) => {
  expect(readSettings(source, new Report()).value).toMatchObject({ entry: 'Desk', retention: 1000 });
});

it('reports a line that cannot be read once', () => {
  const report = new Report();
  readSettings('entry: Desk\nlocale: a: b: c\n', report);
  expect(report.diagnostics).toMatchObject([{ range: { line: 2 } }]);
});

it('points at a mistyped key, and names the right one', () => {
  const report = new Report();
  readSettings('entry: Desk\nretension: 1d\n', report);
  expect(report.diagnostics).toMatchObject([
    { range: { line: 2, column: 1 }, hint: 'Did you mean "retention"?' },
  ]);
});
