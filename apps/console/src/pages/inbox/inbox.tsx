import type { HumanTask } from '@handback/client';
import type { ReactNode } from 'react';
import { useLive } from '../../shell/live';
import { useWorkspace } from '../../shell/workspace';
import { Countdown } from '../../ui/clocks';
import { Badge } from '../../ui/facts';
import { Pager, PriorityFilter, QueueFilter, useTaskFilters } from '../../ui/filters';
import { moment, summary } from '../../ui/format';
import { Select } from '../../ui/forms';
import { Row, Split } from '../../ui/split';
import { Empty, Loaded } from '../../ui/states';
import { Task } from './task';

const VIEWS = {
  open: 'Open',
  mine: 'Mine',
  pending: 'Unclaimed',
  at_risk: 'At risk',
  breached: 'Breached',
  closed: 'Closed',
  completed: 'Resolved',
  expired: 'Expired',
  cancelled: 'Cancelled',
};
export type View = keyof typeof VIEWS;

const TaskRow = ({ task }: { task: HumanTask }): ReactNode => (
  <Row page="inbox" id={task.id}>
    <span className="line">
      <b className="clip">{task.reason}</b>
      <Badge of={task.priority} />
    </span>
    <span className="clip muted">{summary(task.context)}</span>
    <span className="line muted">
      <span className="clip">
        {task.queue} · {task.claimedBy ?? task.assignedTo ?? task.assignedToTeam ?? 'unclaimed'}
        {task.transferId && ' · live chat'}
      </span>
      {task.closedAt ? (
        <span className={`countdown ${task.sla.missed.length ? 'breached' : ''}`}>
          {task.sla.missed.length > 0 && 'missed · '}
          {task.status} {moment(task.closedAt)}
        </span>
      ) : (
        <Countdown task={task} />
      )}
    </span>
  </Row>
);

export function Inbox(): ReactNode {
  const { project, person, item, filters, filter } = useWorkspace();
  const view = (Object.keys(VIEWS).find((each) => each === filters['view']) ?? 'open') as View;
  const [query, closedSince] = [useTaskFilters(), filters['since']];
  const live = useLive(['tasks', view, query, closedSince, person], () => {
    if (view === 'at_risk' || view === 'breached')
      return project.tasksByStanding({ ...query, standing: view });
    if (view === 'mine') return project.tasks({ ...query, status: 'open', assignedTo: person });
    return project.tasks({ ...query, status: view, closedSince });
  });
  const tools = (
    <>
      <Select
        label="View"
        value={view}
        options={VIEWS}
        onChange={(to) => filter({ view: to, since: undefined })}
      />
      <QueueFilter seen={live.data?.data} />
      <PriorityFilter />
      {closedSince && live.data && (
        <button className="whole" onClick={() => filter({ since: undefined })}>
          Closed since {moment(closedSince)} ✕
        </button>
      )}
    </>
  );
  const list = (
    <Loaded live={live}>
      {({ data, total, offset }) => (
        <>
          {data.map((task) => (
            <TaskRow key={task.id} task={task} />
          ))}
          {!data.length && (
            <Empty title="No tasks here">A task appears when an agent asks for a person.</Empty>
          )}
          <Pager total={total} offset={offset} />
        </>
      )}
    </Loaded>
  );
  return (
    <Split page="inbox" title="Inbox" tools={tools} list={list}>
      {item ? (
        <Task id={item} />
      ) : (
        <Empty title="No task open">The most urgent is at the top of the list.</Empty>
      )}
    </Split>
  );
}
