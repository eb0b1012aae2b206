import type { HumanTask } from '@handback/client';
import { useEffect, useState, type ReactNode } from 'react';
import { duration, moment, words } from './format';

function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

const span = (ms: number): string => duration(Math.round(ms / 1000) * 1000);

export function Elapsed({ since }: { since: string }): ReactNode {
  return <time dateTime={since}>{span(useNow() - Date.parse(since))}</time>;
}

/** The time left until an open task's next target. */
export function Countdown({ task: { sla, dueAt, firstResponseAt } }: { task: HumanTask }): ReactNode {
  const respondBy = !firstResponseAt && sla.respondBy && sla.respondBy < dueAt ? sla.respondBy : undefined;
  const target = respondBy ?? dueAt;
  const left = Date.parse(target) - useNow();
  return (
    <time dateTime={target} title={moment(target)} className={`countdown ${sla.standing}`}>
      {left >= 0 && sla.standing !== 'on_track' && `${words(sla.standing)} · `}
      {left < 0 ? `${span(-left)} late` : `${span(left)} ${respondBy ? 'to respond' : 'left'}`}
    </time>
  );
}
