import type { HumanTask, SessionDetail, TraceEvent, TransferRecord } from '@handback/client';
import { useEffect } from 'react';
import { useLive, type Live } from '../shell/live';
import { useWorkspace } from '../shell/workspace';

export interface Inspection {
  session: SessionDetail;
  events: TraceEvent[];
  /** While people have the conversation. */
  task?: HumanTask & { transfer?: TransferRecord };
}

/** Read again at each message. Polling catches the turns in which nothing is said. */
export function useInspection(sessionId: string | undefined, messageCount: number): Live<Inspection> {
  const { project } = useWorkspace();
  const live = useLive<Inspection>(sessionId !== undefined && ['inspection', sessionId], async () => {
    const client = project.session(sessionId as string);
    const [{ session }, { traces }] = await Promise.all([client.get(), client.traces()]);
    const task = session.status === 'escalated' ? (await client.escalation()).data : undefined;
    return { session, events: traces, task };
  });
  const { mutate } = live;
  useEffect(() => {
    const timer = setTimeout(() => void mutate(), 30);
    return () => clearTimeout(timer);
  }, [messageCount, mutate]);
  return live;
}
