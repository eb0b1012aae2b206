import type { TransferRecord } from '@handback/client';
import type { ReactNode } from 'react';
import { useLive } from '../../shell/live';
import { useWorkspace } from '../../shell/workspace';
import { Elapsed } from '../../ui/clocks';
import { Badge } from '../../ui/facts';
import { Pager, QueueFilter, useTaskFilters } from '../../ui/filters';
import { summary } from '../../ui/format';
import { Row, Split } from '../../ui/split';
import { Empty, Loaded } from '../../ui/states';
import { Conversation } from './conversation';

const MOST_ACTIVE = 200;

function TransferRow({ transfer }: { transfer: TransferRecord }): ReactNode {
  const { project, person } = useWorkspace();
  const { sessionId, reason, priority, queue, builtIn, connection, createdAt } = transfer;
  const isMine = transfer.person === person;
  const { data } = useLive(isMine && ['messages', sessionId], () => project.session(sessionId).messages());
  const last = data?.messages.at(-1);
  const needsReply = last && last.role !== 'human';
  return (
    <Row page="desk" id={sessionId}>
      <span className="line">
        <b className="clip">{reason}</b>
        {needsReply ? <span className="badge accent">your turn</span> : <Badge of={priority} />}
      </span>
      <span className="line muted">
        <span className="clip">
          {last?.content ??
            [queue, transfer.person, summary(transfer.context), !builtIn && `at ${connection}`]
              .filter(Boolean)
              .join(' · ')}
        </span>
        <Elapsed since={last?.timestamp ?? createdAt} />
      </span>
    </Row>
  );
}

const Group = ({
  title,
  transfers,
  total = transfers.length,
}: {
  title: string;
  transfers: TransferRecord[];
  total?: number;
}): ReactNode =>
  total > 0 && (
    <section aria-label={title}>
      <h3 className="group">
        {title} <span>{total}</span>
      </h3>
      {transfers.map((transfer) => (
        <TransferRow key={transfer.taskId} transfer={transfer} />
      ))}
    </section>
  );

export function Desk(): ReactNode {
  const { project, person, item } = useWorkspace();
  const { queue, offset, limit } = useTaskFilters();
  const live = useLive(['transfers', queue, offset], () =>
    Promise.all([
      project.transfers({ status: 'waiting', queue, offset, limit }),
      project.transfers({ status: 'active', queue, limit: MOST_ACTIVE }),
    ]),
  );
  const list = (
    <Loaded live={live}>
      {([waiting, active]) => (
        <>
          <Group title="Yours" transfers={active.data.filter((each) => each.person === person)} />
          <Group title="Waiting" transfers={waiting.data} total={waiting.total} />
          <Pager total={waiting.total} offset={offset} />
          <Group title="With colleagues" transfers={active.data.filter((each) => each.person !== person)} />
          {!waiting.total && !active.total && (
            <Empty title="Nobody is waiting">
              Customers show here when an agent passes them to a person.
            </Empty>
          )}
        </>
      )}
    </Loaded>
  );
  return (
    <Split
      page="desk"
      title="Live desk"
      tools={<QueueFilter seen={live.data?.flatMap(({ data }) => data)} />}
      list={list}
    >
      {item ? (
        <Conversation sessionId={item} />
      ) : (
        <Empty title="No conversation open">
          Customers will see you as “{person}”. Change that under your account.
        </Empty>
      )}
    </Split>
  );
}
