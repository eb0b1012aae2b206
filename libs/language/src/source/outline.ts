import type { Range, Report } from '../diagnostic';
import { withoutComment } from './quotes';

/** One line of source with the deeper lines that belong to it. */
export interface Node {
  /** The line without its indent, dash and comment. */
  text: string;
  range: Range;
  /** Set when the line reads `key: value`. */
  key?: string;
  /** What follows the key, or the whole text when there is none. */
  value: string;
  valueRange: Range;
  /** The value came from a `|` or `>` block, so quotes in it are content. */
  block: boolean;
  /** The lines of a block, before they were joined. */
  lines?: string[];
  dash: boolean;
  indent: number;
  children: Node[];
  /** For a dash item: the further lines that line up with its first key. */
  siblings: Node[];
}

const MAX_DEPTH = 32;
const KEY = /^("[^"]*"|[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*)[ \t]*:(?!\/\/)\s*/u;
const BLOCK = /^[|>][+-]?$/;

const widthOf = (space: string): number => space.replaceAll('\t', '  ').length;
const indentOf = (line: string): number => widthOf(line.slice(0, line.length - line.trimStart().length));

/** Splits `text`, which starts at `at`, into key and value. */
export function nodeOf(text: string, at: Range, indent = 0, dash = false): Node {
  const match = KEY.exec(text);
  const skipped = match?.[0].length ?? 0;
  const value = text.slice(skipped);
  const range = { ...at, length: text.length };
  return {
    text,
    range,
    key: match?.[1]?.replaceAll('"', ''),
    value,
    valueRange: value ? { ...at, column: at.column + skipped, length: value.length } : range,
    block: false,
    dash,
    indent,
    children: [],
    siblings: [],
  };
}

/** Takes the lines of a `|` or `>` block into `node`, and gives the index of the last one. */
function readBlock(node: Node, lines: string[], start: number, keyIndent: number): number {
  let end = start;
  for (let at = start + 1; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (!line.trim()) continue;
    if (indentOf(line) <= keyIndent) break;
    end = at;
  }
  const body = lines.slice(start + 1, end + 1);
  const margin = body.reduce(
    (least, line) => (line.trim() ? Math.min(least, indentOf(line)) : least),
    Infinity,
  );
  const text = body.map((line) => ' '.repeat(Math.max(0, indentOf(line) - margin)) + line.trim());
  node.value = text
    .map((line) => line.trimEnd())
    .join(node.value.startsWith('|') ? '\n' : ' ')
    .trim();
  node.block = true;
  node.lines = text.map((line) => line.trim());
  return end;
}

interface Open {
  node: Node;
  keyIndent: number;
}

/** YAML habit: a dash list may sit at the indent of the key that owns it. */
const owns = ({ node: parent }: Open, node: Node): boolean =>
  parent.indent < node.indent ||
  (parent.indent === node.indent && node.dash && !parent.dash && !parent.value);

/** Turns source text into a tree of lines, by indentation alone. `isTop` lifts a line to the top level. */
export function outline(
  file: string,
  source: string,
  report: Report,
  isTop: (node: Node) => boolean,
): Node[] {
  const lines = source.split(/\r\n|\r|\n/);
  const roots: Node[] = [];
  const open: Open[] = [];

  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const content = withoutComment(line.trim());
    if (!content || content.startsWith('//')) continue;

    const marker = /^-(\s+|$)/.exec(content)?.[0] ?? '';
    const column = line.length - line.trimStart().length + marker.length + 1;
    const at = { file, line: index + 1, column: Math.min(column, line.length), length: 0 };
    const node = nodeOf(content.slice(marker.length), at, indentOf(line), marker !== '');
    if (isTop(node)) node.indent = 0;
    const keyIndent = node.indent + widthOf(marker);
    if (node.key && BLOCK.test(node.value)) index = readBlock(node, lines, index, keyIndent);

    let parent = open.at(-1);
    for (; parent && !owns(parent, node); parent = open.at(-1)) open.pop();
    if (open.length >= MAX_DEPTH) {
      report.error(
        'NESTING_LIMIT',
        node.range,
        `This line is nested more than ${MAX_DEPTH} levels deep.`,
        'Check its indentation.',
      );
      continue;
    }
    if (!parent) roots.push(node);
    else if (parent.node.dash && !node.dash && node.indent <= parent.keyIndent)
      parent.node.siblings.push(node);
    else parent.node.children.push(node);
    open.push({ node, keyIndent });
  }
  return roots;
}

/** Every line directly below a node, however the author aligned it. */
export const below = (node: Node): Node[] => [...node.children, ...node.siblings];

/** A dash item read as a map: its own line is the first key. */
export function entryOf(item: Node): Node[] {
  if (!item.dash) return item.children;
  if (!item.text) return below(item);
  // Keys indented further than the first one are still keys, unless they continue its value.
  const flat = item.value !== '' && item.children.every((child) => child.key);
  const first = { ...item, dash: false, siblings: [], children: flat ? [] : item.children };
  return [first, ...(flat ? item.children : []), ...item.siblings];
}
