import type { SlaFigures, TaskFigures } from '@handback/client';
import type { ReactNode } from 'react';
import { useAction, useLive } from '../../shell/live';
import type { Filters } from '../../shell/route';
import { useWorkspace } from '../../shell/workspace';
import type { Tone } from '../../ui/facts';
import { PriorityFilter, QueueFilter, useTaskFilters } from '../../ui/filters';
import { duration, moment, percent } from '../../ui/format';
import { Select } from '../../ui/forms';
import { Failure, Loaded } from '../../ui/states';
import type { View } from '../inbox/inbox';
import { Chart, roundCount, roundTime } from './chart';

const PERIODS: Record<string, string> = {
  '6h': 'Last 6 hours',
  '24h': 'Last 24 hours',
  '7d': 'Last 7 days',
  '30d': 'Last 30 days',
  '90d': 'Last 90 days',
};
const CLOSED: View[] = ['closed', 'completed', 'expired'];
const UTC_DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });

/** The address of the tasks behind a figure. */
type Behind = (view: View, filters?: Filters) => string | undefined;

interface TileProps {
  label: string;
  value: ReactNode;
  note: string;
  href?: string;
  tone?: Tone | false;
}

const Tile = ({ label, value, note, href, tone }: TileProps): ReactNode => (
  <a className={`card tile ${tone || ''}`} href={href}>
    <span>{label}</span> <strong>{value}</strong> <small>{note}</small>
  </a>
);

function Tiles({ figures, behind }: { figures: SlaFigures; behind: Behind }): ReactNode {
  const { open, atRisk, breached, attainment, targets, conversations, delegates } = figures;
  const [met, missed] = (['met', 'missed'] as const).map(
    (end) => targets.firstResponse[end] + targets.resolution[end],
  );
  return (
    <div className="tiles">
      <Tile label="Open" value={open} note="now" href={behind('open')} />
      <Tile
        label="At risk"
        value={atRisk}
        note="near a target"
        href={behind('at_risk')}
        tone={atRisk > 0 && 'warn'}
      />
      <Tile
        label="Breached"
        value={breached}
        note="open, target missed"
        href={behind('breached')}
        tone={breached > 0 && 'bad'}
      />
      <Tile
        label="Attainment"
        value={percent(attainment)}
        note={`${met} targets met, ${missed} missed`}
        href={behind('closed')}
      />
      <Tile
        label="Resolved"
        value={figures.resolved}
        note={`${figures.created} created`}
        href={behind('completed')}
      />
      <Tile
        label="Expired"
        value={figures.expired}
        note={`${figures.raised} raised a level`}
        href={behind('expired')}
      />
      <Tile
        label="Finished with no person"
        value={percent(conversations.withoutPersonRate)}
        note={`${conversations.withoutPerson} of ${conversations.finished} in the project`}
      />
      <Tile
        label="Delegate failures"
        value={delegates.failures}
        note={`${delegates.timeouts} timed out, ${delegates.calls} calls in the project`}
        tone={delegates.failures > 0 && 'warn'}
      />
    </div>
  );
}

function Charts({ series, interval }: SlaFigures): ReactNode {
  const labelOf = (at: string): string => (interval === 'day' ? UTC_DAY.format(new Date(at)) : moment(at));
  const times = (title: string, name: 'waitMs' | 'resolutionMs'): ReactNode => (
    <Chart
      title={title}
      series={[
        { name: 'Median', colour: 'first' },
        { name: '90th percentile', colour: 'second' },
      ]}
      points={series.map((point) => ({
        label: labelOf(point.at),
        values: [point[name].p50, point[name].p90],
      }))}
      format={duration}
      round={roundTime}
    />
  );
  return (
    <div className="charts">
      <Chart
        title="Volume"
        series={[
          { name: 'Created', colour: 'second' },
          { name: 'Resolved', colour: 'first' },
          { name: 'Breaches', colour: 'third' },
        ]}
        points={series.map(({ at, created, resolved, breaches }) => ({
          label: labelOf(at),
          values: [created, resolved, breaches],
        }))}
        format={String}
        round={roundCount}
      />
      {times('Wait for a first response', 'waitMs')}
      {times('Time to resolution', 'resolutionMs')}
    </div>
  );
}

const COLUMNS: [title: string, read: (row: TaskFigures) => ReactNode, view?: View][] = [
  ['Open', (row) => row.open, 'open'],
  ['At risk', (row) => row.atRisk, 'at_risk'],
  ['Breached', (row) => row.breached, 'breached'],
  ['Created', (row) => row.created],
  ['Resolved', (row) => row.resolved, 'completed'],
  ['Expired', (row) => row.expired, 'expired'],
  ['Attainment', (row) => percent(row.attainment)],
  ['Median wait', (row) => duration(row.waitMs.p50)],
  ['Median resolution', (row) => duration(row.resolutionMs.p50)],
];

interface BreakdownProps<By extends string> {
  by: By;
  rows: (TaskFigures & Record<By, string>)[];
  behind: Behind;
}

function Breakdown<By extends string>({ by, rows, behind }: BreakdownProps<By>): ReactNode {
  if (!rows.length) return null;
  return (
    <div className="card table" tabIndex={0}>
      <table aria-label={`By ${by}`}>
        <thead>
          <tr>
            <th>By {by}</th>
            {COLUMNS.map(([title]) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row[by]}>
              <th scope="row">{row[by]}</th>
              {COLUMNS.map(([title, read, view]) => (
                <td key={title} className={read(row) ? '' : 'muted'}>
                  {view && read(row) ? <a href={behind(view, { [by]: row[by] })}>{read(row)}</a> : read(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Dashboard(): ReactNode {
  const { project, may, link, filters, filter } = useWorkspace();
  const { queue, priority } = useTaskFilters();
  const period = filters['period'] ?? '24h';
  const live = useLive(['sla', queue, priority, period], () => project.sla({ queue, priority, period }), {
    refreshInterval: period.endsWith('h') ? 2500 : 15_000,
  });
  const from = live.data?.data.from;
  const behind: Behind = (view, more) =>
    link('inbox', undefined, {
      view,
      queue,
      priority,
      since: CLOSED.includes(view) ? from : undefined,
      ...more,
    });
  const { busy, error, run } = useAction();
  const download = async (): Promise<void> => {
    const href = URL.createObjectURL(await (await project.tasksCsv({ queue, priority, from })).blob());
    Object.assign(document.createElement('a'), { href, download: `${project.id}-tasks.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return (
    <>
      <header className="bar">
        <h1>Service levels</h1>
        <div className="tools end">
          <Select
            label="Period"
            value={period}
            options={{ ...PERIODS, [period]: PERIODS[period] ?? `Last ${period}` }}
            onChange={(to) => filter({ period: to })}
          />
          <QueueFilter seen={live.data?.data.byQueue} />
          <PriorityFilter />
          {may('task:read') && (
            <button disabled={busy} onClick={() => void run(download)}>
              Export CSV
            </button>
          )}
        </div>
      </header>
      <div className="scroll dashboard">
        <Failure error={error} />
        <Loaded live={live}>
          {({ data }) => (
            <>
              <Tiles figures={data} behind={behind} />
              <Charts {...data} />
              <Breakdown by="queue" rows={data.byQueue} behind={behind} />
              <Breakdown by="priority" rows={data.byPriority} behind={behind} />
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}
