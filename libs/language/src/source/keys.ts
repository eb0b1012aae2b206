import { didYouMean, type Range, type Report } from '../diagnostic';
import type { Node } from './outline';

/** Nested keywords ignore case, and `snake_case` equals `camelCase`. */
export const keyword = (text: string): string => text.toLowerCase().replaceAll('_', '');

/** Turns a line into a value, reporting what is wrong with it. */
export type Reader<T> = (node: Node, report: Report) => T;

/** Hands out the keys of one block, and knows at the end which ones nobody asked for. */
export class Keys {
  private readonly left: Set<Node>;
  private readonly known: string[] = [];

  constructor(
    nodes: Node[],
    private readonly report: Report,
    /** What the block is, for messages: "a HANDOFF entry". */
    private readonly what: string,
  ) {
    this.left = new Set(nodes);
  }

  /** Every line with one of these keys, in source order. */
  all(...names: string[]): Node[] {
    this.known.push(...names);
    if (this.left.size === 0) return [];
    const wanted = names.map(keyword);
    const found = [...this.left].filter((node) => node.key && wanted.includes(keyword(node.key)));
    for (const node of found) this.left.delete(node);
    return found;
  }

  /** The line of a single-valued key. When it is repeated the last one wins. */
  node(...names: string[]): Node | undefined {
    const found = this.all(...names);
    for (const node of found.slice(0, -1)) {
      this.report.warn(
        'W218',
        node.range,
        `${node.key} is repeated in ${this.what}; the last one wins.`,
        'Keep one of them.',
      );
    }
    return found.at(-1);
  }

  read<T>(reader: Reader<T>, ...names: string[]): T | undefined {
    const node = this.node(...names);
    return node && reader(node, this.report);
  }

  /** For keys that add up when repeated. */
  gather<T>(reader: Reader<T[]>, ...names: string[]): T[] {
    return this.all(...names).flatMap((node) => reader(node, this.report));
  }

  require<T>(reader: Reader<T>, at: Range, name: string, ...aliases: string[]): T | undefined {
    const node = this.node(name, ...aliases);
    if (!node)
      this.report.error('MISSING_KEY', at, `${name} is missing from ${this.what}.`, `Add a "${name}:" line.`);
    return node && reader(node, this.report);
  }

  notRun(...names: string[]): void {
    for (const node of this.all(...names)) this.report.notRun(node.range, `${node.key} in ${this.what}`);
  }

  /** Takes the lines that no key claimed. */
  rest(): Node[] {
    const rest = [...this.left];
    this.left.clear();
    return rest;
  }

  /** Reports what is left, so that nothing is ignored in silence. */
  done(code = 'UNKNOWN_KEY'): void {
    for (const { key, text, range } of this.rest()) {
      if (key === undefined) {
        this.report.error(
          'UNEXPECTED_LINE',
          range,
          `"${text}" is not a "key: value" line of ${this.what}.`,
          'Check for a missing colon or a wrong indent.',
        );
      } else {
        const hint = didYouMean(key, this.known) ?? `Known keys: ${[...new Set(this.known)].join(', ')}.`;
        this.report.warn(code, range, `"${key}" is not a key of ${this.what}, and is ignored.`, hint);
      }
    }
  }
}
