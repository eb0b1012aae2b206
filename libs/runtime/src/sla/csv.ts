import { Readable } from 'node:stream';
import type { ExportQuery, HumanTask } from '@handback/contracts';
import type { Runtime } from '../runtime';

const PAGE = 500;

/** The path of each value in a task, and its heading. */
const COLUMNS = {
  id: 'id',
  sessionId: 'session_id',
  status: 'status',
  outcome: 'outcome',
  queue: 'queue',
  priority: 'priority',
  level: 'level',
  'sla.standing': 'standing',
  agentName: 'agent',
  reason: 'reason',
  tags: 'tags',
  createdAt: 'created_at',
  'sla.respondBy': 'respond_by',
  firstResponseAt: 'first_response_at',
  dueAt: 'due_at',
  closedAt: 'closed_at',
  assignedToTeam: 'team',
  assignedTo: 'assigned_to',
  claimedBy: 'claimed_by',
  'resolution.decision': 'decision',
  'resolution.respondedBy': 'responded_by',
  'resolution.notes': 'notes',
};

async function* rowsOf({ inbox }: Runtime, projectId: string, query: ExportQuery): AsyncGenerator<object> {
  const { from = -Infinity, to = Infinity, ...filter } = query;
  // A task that is raised or closed meanwhile moves further down the list.
  const given = new Set<string>();
  const isWanted = ({ id, createdAt }: HumanTask): boolean =>
    !given.has(id) && Date.parse(createdAt) >= from && Date.parse(createdAt) < to;
  let cursor: string | undefined;
  do {
    const page = await inbox.tasks(projectId, { ...filter, offset: 0, limit: PAGE, cursor });
    for (const task of page.data.filter(isWanted)) {
      given.add(task.id);
      yield { ...task, tags: task.tags.join(', ') };
    }
    cursor = page.nextCursor;
    // The embedded store answers without waiting, and conversations must get their turn.
    await new Promise(setImmediate);
  } while (cursor);
}

/** Reads a page at a time, as fast as the stream is taken. Text that a spreadsheet would run gets a leading `'`. */
export async function tasksCsv(runtime: Runtime, projectId: string, query: ExportQuery): Promise<Readable> {
  const { stringify } = await import('csv-stringify');
  return Readable.from(rowsOf(runtime, projectId, query)).compose(
    stringify({
      columns: COLUMNS,
      header: true,
      bom: true,
      record_delimiter: 'windows',
      escape_formulas: true,
      // Where the separator is a semicolon, bare text could be split into a cell that starts a formula.
      quoted_string: true,
    }),
  );
}
