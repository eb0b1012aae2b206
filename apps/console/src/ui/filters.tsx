import type { Priority } from '@handback/client';
import type { ReactNode } from 'react';
import { useLive } from '../shell/live';
import { useWorkspace } from '../shell/workspace';
import { Select } from './forms';

const PRIORITIES: Priority[] = ['critical', 'high', 'medium', 'low'];
const PAGE_SIZE = 50;

/** The filters in the address that tasks, transfers and figures share. */
export function useTaskFilters(): { queue?: string; priority?: Priority; offset: number; limit: number } {
  const { queue, priority, page } = useWorkspace().filters;
  const offset = (Number(page) || 0) * PAGE_SIZE;
  return { queue, priority: PRIORITIES.find((each) => each === priority), offset, limit: PAGE_SIZE };
}

export function PriorityFilter(): ReactNode {
  const { filters, filter } = useWorkspace();
  return (
    <Select
      label="Priority"
      any="Any priority"
      value={filters['priority']}
      options={PRIORITIES}
      onChange={(priority) => filter({ priority })}
    />
  );
}

/** Queues are named by templates, so only the tasks can tell which exist. */
export function QueueFilter({ seen = [] }: { seen?: { queue: string }[] }): ReactNode {
  const { project, may, filters, filter } = useWorkspace();
  const { data } = useLive(may('sla:read') && ['queues'], () => project.sla({ period: '30d' }), {
    refreshInterval: 60_000,
  });
  const names = [...seen, ...(data?.data.byQueue ?? []), filters].flatMap(({ queue }) => queue ?? []);
  return (
    <Select
      label="Queue"
      any="Any queue"
      value={filters['queue']}
      options={[...new Set(names)].sort()}
      onChange={(queue) => filter({ queue })}
    />
  );
}

export function Pager({ total, offset }: { total: number; offset: number }): ReactNode {
  const { filter } = useWorkspace();
  if (!offset && total <= PAGE_SIZE) return null;
  const turn = (by: number): void => filter({ page: String(offset / PAGE_SIZE + by) });
  return (
    <footer className="pager">
      <button disabled={!offset} onClick={() => turn(-1)}>
        Previous
      </button>
      <span className="muted">
        {Math.min(offset + 1, total)}–{Math.min(offset + PAGE_SIZE, total)} of {total}
      </span>
      <button disabled={offset + PAGE_SIZE >= total} onClick={() => turn(1)}>
        Next
      </button>
    </footer>
  );
}
