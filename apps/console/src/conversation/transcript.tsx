import type { Message } from '@handback/client';
import { useLayoutEffect, useRef, type ReactNode } from 'react';
import { textOf, type Heard } from '../heard';
import { moment } from '../ui/format';
import { Failure } from '../ui/states';

const NEAR_THE_END_PX = 60;

/** Stays at the end as content is added, unless the reader has scrolled up. */
export function Following({ label, children }: { label: string; children: ReactNode }): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const follow = (): void => {
      if (isAtEnd.current) element.scrollTo(0, element.scrollHeight);
    };
    follow();
    const observer = new ResizeObserver(follow);
    observer.observe(element);
    return () => observer.disconnect();
  });
  return (
    <div
      className="scroll following"
      role="log"
      aria-label={label}
      tabIndex={0}
      ref={box}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX;
      }}
    >
      {children}
    </div>
  );
}

const authorOf = ({ role, name }: Message): string =>
  role === 'user' ? 'Customer' : (name ?? (role === 'human' ? 'A person' : 'Agent'));

interface TranscriptProps {
  heard: Heard & { error?: Error };
  /** Whose messages are on the right. */
  side: 'customer' | 'staff';
}

export function Transcript({ heard: { messages, draft, online, error }, side }: TranscriptProps): ReactNode {
  const sideOf = (role: Message['role']): string =>
    (role === 'user') === (side === 'customer') ? 'own' : '';
  return (
    <>
      <Following label="Transcript">
        {!messages.length && !error && (
          <p className="empty">{online ? 'Nothing has been said yet.' : 'Loading…'}</p>
        )}
        {messages.map((message) => (
          <div key={message.id} className={`message ${message.role} ${sideOf(message.role)}`}>
            <small>
              <b>{authorOf(message)}</b> <time dateTime={message.timestamp}>{moment(message.timestamp)}</time>
            </small>
            <p dir="auto">{textOf(message)}</p>
          </div>
        ))}
        {draft && (
          <div className={`message ${sideOf('assistant')}`} aria-hidden>
            <p dir="auto">{draft}</p>
          </div>
        )}
      </Following>
      <Failure error={error} />
      {online === false && !error && (
        <p role="status" className="notice warn">
          The connection is lost. Trying again…
        </p>
      )}
    </>
  );
}
