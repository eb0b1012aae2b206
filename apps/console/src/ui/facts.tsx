import type { ReactNode } from 'react';
import { plain, words } from './format';

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'accent';

const TONES: Record<string, Tone | undefined> = {
  critical: 'bad',
  breached: 'bad',
  expired: 'bad',
  high: 'warn',
  at_risk: 'warn',
  escalated: 'warn',
  waiting: 'warn',
  paused: 'info',
  in_progress: 'info',
  assigned: 'info',
  active: 'accent',
  completed: 'good',
};

/** A status, a standing or a priority. */
export const Badge = ({ of }: { of: string }): ReactNode => (
  <span className={`badge ${TONES[of] ?? ''}`}>{words(of)}</span>
);

/** Labelled facts. Those with nothing to show are left out. */
export const Facts = ({
  of,
  className = '',
}: {
  of: [string, ReactNode][];
  className?: string;
}): ReactNode => (
  <dl className={`facts ${className}`}>
    {of.map(
      ([label, value]) =>
        (value || value === 0) && (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ),
    )}
  </dl>
);

const LONGEST_INLINE = 40;

const shown = (value: unknown): ReactNode =>
  typeof value === 'object' && plain(value).length > LONGEST_INLINE ? (
    <details>
      <summary>{Array.isArray(value) ? `[${value.length}]` : '{…}'}</summary>
      {JSON.stringify(value, null, 1)}
    </details>
  ) : (
    plain(value)
  );

export const Values = ({ of, none }: { of: object; none: string }): ReactNode =>
  Object.keys(of).length ? (
    <Facts className="values" of={Object.entries(of).map(([name, value]) => [name, shown(value)])} />
  ) : (
    <p className="muted">{none}</p>
  );

export const Section = ({ title, children }: { title: string; children: ReactNode }): ReactNode => (
  <section className="stack" aria-label={title}>
    <h3>{title}</h3>
    {children}
  </section>
);
