import { useState, type ReactNode } from 'react';

const SECONDS = [2, 4, 10, 20, 30, 60, 120, 240, 600, 1200, 1800, 3600, 7200, 14_400, 28_800, 43_200, 86_400];

/** A round top for an axis, whose half is round too. */
export function roundCount(most: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return ([2, 4, 6, 8, 10].find((step) => step * power >= most) ?? 10) * power;
}

export const roundTime = (ms: number): number =>
  (SECONDS.find((step) => step * 1000 >= ms) ?? roundCount(ms / 86_400_000) * 86_400) * 1000;

interface ChartProps {
  title: string;
  series: { name: string; colour: string }[];
  /** One value for each series. */
  points: { label: string; values: (number | null)[] }[];
  format(value: number | null): string;
  round(most: number): number;
}

/** Grouped bars. The legend reads out the group under the pointer, and the arrow keys step through them. */
export function Chart({ title, series, points, format, round }: ChartProps): ReactNode {
  const [at, setAt] = useState<number>();
  const all = points.flatMap(({ values }) => values.map((value) => value ?? 0));
  const top = round(Math.max(...all));
  const point = at === undefined ? undefined : points[at];
  const step = (by: number): void =>
    setAt(Math.min(points.length - 1, Math.max(0, (at ?? points.length) + by)));
  return (
    <figure className="card chart">
      <figcaption>
        <h3>{title}</h3>
        <p className="legend" aria-live="polite">
          {point && <b>{point.label}</b>}
          {series.map(({ name, colour }, place) => (
            <span key={name} className={colour}>
              {name} {point && <b>{format(point.values[place] ?? null)}</b>}
            </span>
          ))}
        </p>
      </figcaption>
      <div className="scale" aria-hidden>
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{format(value)}</span>
        ))}
      </div>
      <div
        className="plot"
        role="group"
        aria-label={`${title}. The arrow keys read out each period.`}
        tabIndex={0}
        onKeyDown={({ key }) => key.startsWith('Arrow') && step(key === 'ArrowRight' ? 1 : -1)}
        onPointerLeave={() => setAt(undefined)}
        onBlur={() => setAt(undefined)}
      >
        {points.map(({ values }, place) => (
          <div key={place} className={place === at ? 'read' : ''} onPointerEnter={() => setAt(place)}>
            {series.map(({ name, colour }, index) => {
              const value = values[index] ?? 0;
              return (
                <i
                  key={name}
                  className={colour}
                  style={{ height: value && `max(2px, ${(value / top) * 100}%)` }}
                />
              );
            })}
          </div>
        ))}
        {!all.some(Boolean) && <p className="muted">Nothing in this period</p>}
      </div>
      <div className="periods" aria-hidden>
        {[0, points.length >> 1, points.length - 1].map((place, key) => (
          <span key={key}>{points[place]?.label}</span>
        ))}
      </div>
    </figure>
  );
}
