import type { ProjectGraph } from '@handback/client';
import { useMemo, useState, type ReactNode } from 'react';
import { draw, NODE_HEIGHT } from './layout';

type Edge = ProjectGraph['edges'][number];

const listed = (mappings: Edge['passes']): string =>
  mappings.map(({ from, to }) => (from === to ? from : `${from} → ${to}`)).join(', ') || 'nothing';

const explain = ({ when, passes, returns }: Edge): string =>
  [
    when && `When ${when}.`,
    `Passes ${listed(passes)}.`,
    returns ? `Brings back ${listed(returns.map)}.` : 'One way.',
    returns?.action === 'resume_intent' && 'Then a message is replayed.',
  ]
    .filter(Boolean)
    .join(' ');

const Arrow = ({ id }: { id: string }): ReactNode => (
  <marker
    id={id}
    viewBox="0 0 6 6"
    refX="6"
    refY="3"
    markerWidth="6"
    markerHeight="6"
    markerUnits="userSpaceOnUse"
    orient="auto"
  >
    <path d="M0 0l6 3-6 3z" />
  </marker>
);

/** `places` gives the status of each node that the conversation has reached. */
export function AgentGraph({
  graph,
  places,
}: {
  graph: ProjectGraph;
  places: Map<string, string>;
}): ReactNode {
  const { width, height, nodes, edges } = useMemo(() => draw(graph), [graph]);
  const [chosen, setChosen] = useState<string>();
  const choose = (id: string): void => setChosen(id === chosen ? undefined : id);
  const labelOf = (id: string): string | undefined => nodes.find((node) => node.id === id)?.label;
  return (
    <section className="graph" aria-label="Agents and routes">
      <header>
        <h3>Agents and routes</h3>
        <p className="legend">
          <span className="route">route</span> <span className="return">return path</span>
        </p>
      </header>
      <div className="canvas">
        <svg viewBox={`0 0 ${width} ${height}`} style={{ maxWidth: width, minWidth: width * 0.55 }}>
          <Arrow id="arrow" />
          <Arrow id="arrow-taken" />
          {edges.map((edge, place) => (
            <g key={place} className={`edge ${places.has(edge.from) && places.has(edge.to) ? 'taken' : ''}`}>
              <title>{explain(edge)}</title>
              <path d={edge.out} />
              {edge.back && <path className="returning" d={edge.back} />}
            </g>
          ))}
          {nodes.map(({ id, kind, label, x, y, width: across }) => (
            <g
              key={id}
              className={`node ${kind} ${places.get(id) ?? ''}`}
              transform={`translate(${x} ${y})`}
              role="button"
              tabIndex={0}
              aria-label={[label, kind, places.get(id)].filter(Boolean).join(', ')}
              aria-pressed={id === chosen}
              onClick={() => choose(id)}
              onKeyDown={({ key }) => ['Enter', ' '].includes(key) && choose(id)}
            >
              <rect x={-across / 2} y={-NODE_HEIGHT / 2} width={across} height={NODE_HEIGHT} />
              <text>{label}</text>
            </g>
          ))}
        </svg>
      </div>
      {chosen && (
        <ul className="routes">
          {edges
            .filter(({ from, to }) => [from, to].includes(chosen))
            .map((edge, place) => (
              <li key={place}>
                <b>
                  {labelOf(edge.from)} → {labelOf(edge.to)}
                </b>{' '}
                ({edge.kind}) {explain(edge)}
              </li>
            ))}
        </ul>
      )}
    </section>
  );
}
