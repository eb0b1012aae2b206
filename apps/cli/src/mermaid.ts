import type { Graph, GraphEdge, GraphNode, Mapping, ReturnPath } from '@handback/language';

const MAX_CONDITION_LENGTH = 80;

const SHAPES: Record<GraphNode['kind'], [string, string]> = {
  agent: ['[', ']'],
  supervisor: ['{{', '}}'],
  remote: ['[[', ']]'],
  desk: ['([', '])'],
  inbox: ['[(', ')]'],
};

/** Mermaid reads markup, Markdown, icons and directives inside quotes too, so all but plain characters become entities. */
const escaped = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .replace(
      /[^\p{L}\p{M}\p{N} .,=!?'()→…_-]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu,
      (character) => `#${character.codePointAt(0)};`,
    );

const quoted = (...lines: (string | undefined)[]): string =>
  `"${lines.flatMap((line) => (line ? escaped(line) : [])).join('<br>')}"`;

function shortened(text = ''): string {
  const characters = [...text];
  return characters.length > MAX_CONDITION_LENGTH
    ? `${characters.slice(0, MAX_CONDITION_LENGTH).join('')}…`
    : text;
}

const crossing = ({ from, to }: Mapping): string => (from === to ? from : `${from} → ${to}`);

const wayOut = ({ kind, when }: GraphEdge): string =>
  `${kind === 'handoff' ? '-->' : '==>'}|${quoted(kind === 'handoff' && when ? '' : kind, shortened(when))}|`;

const wayBack = ({ action, map, sets }: ReturnPath): string =>
  `-.->|${quoted(action, ...map.map(crossing), ...sets.map((name) => `sets ${name}`))}|`;

/** Nodes are numbered, since an agent may be named `end` or `style`. Return paths are dotted. */
export function mermaidOf({ entry, nodes, edges }: Graph): string {
  const ids = new Map(nodes.map(({ id }, at) => [id, `n${at}`]));
  const lines = [
    ...nodes.map(({ id, kind, label }) => `${ids.get(id)}${SHAPES[kind].join(quoted(label))}`),
    `start((start)) --> ${ids.get(entry)}`,
    ...edges.flatMap((edge) => {
      const [from, to] = [ids.get(edge.from), ids.get(edge.to)];
      return [
        `${from} ${wayOut(edge)} ${to}`,
        ...(edge.returns ? [`${to} ${wayBack(edge.returns)} ${from}`] : []),
      ];
    }),
  ];
  return ['flowchart LR', ...lines].join('\n  ');
}
