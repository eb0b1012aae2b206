import { Graph, layout } from '@dagrejs/dagre';
import type { ProjectGraph } from '@handback/client';

export const NODE_HEIGHT = 30;
const LETTER_WIDTH = 7;
/** Between a route and its return path. */
const GAP = 7;

interface Point {
  x: number;
  y: number;
}
type Box = Point & { width: number };

export interface Drawing {
  width: number;
  height: number;
  nodes: (ProjectGraph['nodes'][number] & Box)[];
  edges: (ProjectGraph['edges'][number] & { out: string; back?: string })[];
}

/** Level at each point, so that arrows meet their boxes squarely. */
const curve = (points: Point[], shift: number): string =>
  points
    .map(({ x, y }, at) => {
      const last = points[at - 1];
      if (!last) return `M${x} ${y + shift}`;
      const middle = (last.x + x) / 2;
      return `C${middle} ${last.y + shift} ${middle} ${y + shift} ${x} ${y + shift}`;
    })
    .join('');

export function draw({ nodes, edges }: ProjectGraph): Drawing {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 12, ranksep: 110, marginx: 4, marginy: 4 });
  const width = Math.max(...nodes.map(({ label }) => label.length)) * LETTER_WIDTH + 28;
  for (const { id } of nodes) graph.setNode(id, { width, height: NODE_HEIGHT });
  for (const { from, to } of edges) graph.setEdge(from, to, {});
  layout(graph);

  const boxOf = (id: string): Box => graph.node(id) as Box;
  return {
    ...(graph.graph() as { width: number; height: number }),
    nodes: nodes.map((node) => ({ ...node, ...boxOf(node.id) })),
    edges: edges.map((edge) => {
      const [from, to] = [boxOf(edge.from), boxOf(edge.to)];
      const side = (Math.sign(to.x - from.x) * width) / 2;
      const bends = (graph.edge(edge.from, edge.to) as { points: Point[] }).points.slice(2, -2);
      const points = [{ x: from.x + side, y: from.y }, ...bends, { x: to.x - side, y: to.y }];
      const shift = edge.returns ? GAP / 2 : 0;
      return { ...edge, out: curve(points, -shift), back: edge.returns && curve(points.toReversed(), shift) };
    }),
  };
}
