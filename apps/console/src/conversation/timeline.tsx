import type { Message, TraceEvent } from '@handback/client';
import { Fragment, useState, type ReactNode } from 'react';
import { Empty } from '../ui/states';
import { stepOf, type Crossing, type Step } from './steps';
import { Following } from './transcript';

const MARKS = { crossed: '✓', skipped: '–', blocked: '✕' };

const Crossed = ({ name, value, fate, why }: Crossing): ReactNode => (
  <span className={`crossing ${fate}`}>
    <span role="img" aria-label={fate}>
      {MARKS[fate]}
    </span>{' '}
    <code>{value === undefined ? name : `${name} = ${value}`}</code>
    {why && ` ${fate === 'crossed' ? '' : `${fate}: `}${why}`}
  </span>
);

const Entry = ({ event, step }: { event: TraceEvent; step?: Step }): ReactNode => (
  <details className={`step ${step ? (step.tone ?? '') : 'minor'}`}>
    <summary>
      <b>{step?.title ?? `${event.agentName} · ${event.type}`}</b>
      {step?.note && <span className="muted">{step.note}</span>}
      {step?.crossings && (
        <span className="crossings">
          {step.crossings.map((crossing, place) => (
            <Crossed key={place} {...crossing} />
          ))}
        </span>
      )}
    </summary>
    <pre>{`${event.type} ${JSON.stringify(event.data, null, 2)}`}</pre>
  </details>
);

export function Timeline({ events, messages }: { events: TraceEvent[]; messages: Message[] }): ReactNode {
  const [all, setAll] = useState(false);
  const shown = events.map((event) => ({ event, step: stepOf(event) })).filter(({ step }) => all || step);
  // A message's id starts with the number of its turn.
  const asked = new Map(
    messages.filter(({ role }) => role === 'user').map(({ id, content }) => [parseInt(id), `“${content}”`]),
  );
  return (
    <section className="timeline">
      <header>
        <h3>Timeline</h3>
        <label className="choice">
          <input type="checkbox" checked={all} onChange={() => setAll(!all)} /> Every event
        </label>
      </header>
      <Following label="Timeline">
        {!shown.length && (
          <Empty title="No handoffs yet">
            Each handoff and return shows here, with the values that crossed.
          </Empty>
        )}
        {shown.map(({ event, step }, place) => (
          <Fragment key={event.id}>
            {event.seq !== shown[place - 1]?.event.seq && (
              <h4 className="clip">
                Turn {event.seq} <span>{asked.get(event.seq)}</span>
              </h4>
            )}
            <Entry event={event} step={step} />
          </Fragment>
        ))}
      </Following>
    </section>
  );
}
