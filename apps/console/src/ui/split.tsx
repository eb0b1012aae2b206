import { useEffect, useRef, type KeyboardEvent, type ReactNode } from 'react';
import { useWorkspace, type PageName } from '../shell/workspace';

const STEPS: Record<string, number | undefined> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

function stepThroughRows(event: KeyboardEvent<HTMLElement>): void {
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>('a.row')];
  const [step, at] = [STEPS[event.key], rows.indexOf(event.target as HTMLElement)];
  if (!step || at < 0 || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  rows[at + step]?.focus();
}

interface SplitProps {
  page: PageName;
  title: string;
  tools: ReactNode;
  list: ReactNode;
  /** The open item, or else what stands in for it. */
  children: ReactNode;
}

/** A list beside its open item. A narrow screen shows one of the two. */
export function Split({ page, title, tools, list, children }: SplitProps): ReactNode {
  const { item, filters, link } = useWorkspace();
  const detail = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (item) detail.current?.focus();
  }, [item]);
  const backToList = ({ key, currentTarget }: KeyboardEvent<HTMLElement>): void => {
    const row = (selector: string): HTMLElement | null => currentTarget.querySelector(selector);
    if (key === 'Escape') (row('a.row[aria-current=true]') ?? row('a.row'))?.focus();
  };
  return (
    <div className={`split ${item ? 'open' : ''}`} onKeyDown={backToList}>
      <section className="list" aria-label={title}>
        <header className="bar">
          <h1>{title}</h1>
        </header>
        <div className="tools">{tools}</div>
        <div className="scroll" onKeyDown={stepThroughRows}>
          {list}
        </div>
      </section>
      <div className="detail" key={item} ref={detail} tabIndex={-1}>
        <a className="back" href={link(page, undefined, filters)}>
          ← {title}
        </a>
        {children}
      </div>
    </div>
  );
}

export function Row({ page, id, children }: { page: PageName; id: string; children: ReactNode }): ReactNode {
  const { item, filters, link } = useWorkspace();
  const row = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (id === item) row.current?.scrollIntoView({ block: 'nearest' });
  }, [id, item]);
  return (
    <a ref={row} className="row" href={link(page, id, filters)} aria-current={id === item}>
      {children}
    </a>
  );
}
