import type { FoundSession, SessionStatus } from '@handback/client';
import { useState, type ReactNode } from 'react';
import { Held, Inspector } from '../conversation/inspector';
import { Transcript } from '../conversation/transcript';
import { useHeard } from '../conversation/use-heard';
import { useInspection } from '../conversation/use-inspection';
import { useLive, useRefresh } from '../shell/live';
import type { Filters } from '../shell/route';
import { useWorkspace } from '../shell/workspace';
import { Badge } from '../ui/facts';
import { counted, duration, moment } from '../ui/format';
import { Form, Select } from '../ui/forms';
import { Row, Split } from '../ui/split';
import { Empty, Loaded } from '../ui/states';

const STATUSES: SessionStatus[] = ['active', 'escalated', 'completed', 'abandoned', 'ended'];

const SessionRow = ({ session }: { session: FoundSession }): ReactNode => (
  <Row page="sessions" id={session.id}>
    <span className="line">
      <b className="clip">{session.excerpt ?? 'No message yet'}</b>
      <time className="muted">{moment(session.createdAt)}</time>
    </span>
    <span className="line muted">
      <span className="clip">
        {[session.userId, session.channel, session.agentName].filter(Boolean).join(' · ')}
      </span>
      <Badge of={session.status} />
    </span>
  </Row>
);

function Results(): ReactNode {
  const { project, filters, filter } = useWorkspace();
  const { q, channel, page: cursor } = filters;
  const query = { q, channel, cursor, status: STATUSES.find((each) => each === filters['status']) };
  // A search for words reads transcripts, so it is not repeated.
  const live = useLive(['search', query], () => project.search(query), {
    refreshInterval: q ? 0 : 5000,
    revalidateOnFocus: !q,
  });
  return (
    <Loaded live={live}>
      {({ sessions, nextCursor }) => (
        <>
          {sessions.map((session) => (
            <SessionRow key={session.id} session={session} />
          ))}
          {!sessions.length && (
            <Empty title={nextCursor ? 'None in this stretch' : 'No sessions'}>
              {nextCursor
                ? 'A search for words reads 200 sessions at a time. Go on to older ones.'
                : Object.values(query).some(Boolean)
                  ? 'None matches these filters.'
                  : 'Conversations show here as they start.'}
            </Empty>
          )}
          {(cursor ?? nextCursor) && (
            <footer className="pager">
              <button disabled={!cursor} onClick={() => filter({})}>
                Newest
              </button>
              <button disabled={!nextCursor} onClick={() => filter({ page: nextCursor })}>
                Older
              </button>
            </footer>
          )}
        </>
      )}
    </Loaded>
  );
}

function Session({ id }: { id: string }): ReactNode {
  const heard = useHeard(id);
  const live = useInspection(id, heard.messages.length);
  const [view, setView] = useState('Transcript');
  return (
    <Loaded live={live}>
      {({ session, task }) => (
        <>
          <header className="bar">
            <h2 className="clip">{id}</h2>
            <Badge of={session.status} />
            <span className="muted end">
              {counted(session.messageCount, 'message')} · {counted(session.handoffCount, 'handoff')} ·{' '}
              {duration(session.durationMs)}
            </span>
          </header>
          <div className="tabs">
            {['Transcript', 'Timeline'].map((each) => (
              <button key={each} aria-pressed={each === view} onClick={() => setView(each)}>
                {each}
              </button>
            ))}
          </div>
          {view === 'Transcript' ? (
            <Transcript heard={heard} side="staff" />
          ) : (
            <Inspector inspection={live.data} />
          )}
          <Held task={task} />
        </>
      )}
    </Loaded>
  );
}

export function Sessions(): ReactNode {
  const { item, filters, filter } = useWorkspace();
  const { q, channel, status } = filters;
  const refresh = useRefresh();
  // The same search again leaves the address as it is, so nothing else would read it anew.
  const search = (asked: Filters): unknown =>
    asked['q'] === q && asked['channel'] === channel && !filters['page'] ? refresh() : filter(asked);
  const tools = (
    <Form className="search" onValues={search}>
      <input
        key={`q${q}`}
        name="q"
        type="search"
        aria-label="Search"
        placeholder="Words, a user id or a session id"
        maxLength={200}
        defaultValue={q}
        autoFocus={Boolean(q) && !item}
      />
      <Select
        label="Status"
        any="Any status"
        value={status}
        options={STATUSES}
        onChange={(to) => filter({ status: to })}
      />
      <input
        key={`c${channel}`}
        name="channel"
        aria-label="Channel"
        placeholder="Channel"
        defaultValue={channel}
      />
      <button>Search</button>
    </Form>
  );
  return (
    <Split page="sessions" title="Sessions" tools={tools} list={<Results />}>
      {item ? (
        <Session id={item} />
      ) : (
        <Empty title="No session open">Pick one to see its transcript and timeline.</Empty>
      )}
    </Split>
  );
}
