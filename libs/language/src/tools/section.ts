import { didYouMean, partOf, startOf, type Name, type Report } from '../diagnostic';
import { topLevelOf } from '../source/documents';
import { Keys } from '../source/keys';
import { below, entryOf, type Node } from '../source/outline';
import { splitOutside, unquote } from '../source/quotes';
import { itemsOf, readNames, readText } from '../source/scalars';
import { DEFAULT_KEYS, readDefaults } from './binding';
import { readTimeout } from './limits';
import { parseParameters } from './parameters';
import { overlayTool, readTool, type Tool } from './tool';
import { parseType } from './types';

export type Tools = Map<string, Tool>;

/** The tools of each `.tools.abl` file, and by name those that any agent can declare. */
export interface Library {
  files: Map<string, Tools>;
  project: Tools;
}

export const isToolsFile = (file: string): boolean => /^tools\/|\.tools\.abl$/i.test(file);

const TOOL_NAME = /^[\p{L}_][\p{L}\p{N}_-]*$/u;

/** A comma added at the end splits the text only once every bracket is closed. */
const isOpen = (text: string): boolean => splitOutside(`${text},`, ',').at(-1) !== '';

/** Joins the lines that a signature runs over, taking them from below it or after it. */
function wholeSignature(node: Node, following: Node[]): [text: string, attributes: Node[]] {
  const lines = below(node);
  for (let text = node.text; ;) {
    const from = lines.length ? lines : following;
    const [next] = from;
    if (!next || text.length > 10_000 || !(isOpen(text) || next.text.startsWith('->'))) return [text, lines];
    from.shift();
    lines.unshift(...below(next));
    text += ` ${next.text}`;
  }
}

function readSignature(node: Node, following: Node[], report: Report): [Tool, Node[]] | undefined {
  const { range } = node;
  const entry = entryOf(node);
  const named = node.dash && entry.find(({ key, value }) => key?.toLowerCase() === 'name' && value);
  const [text, lines] = named
    ? [readText(named, report), entry.filter((line) => line !== named)]
    : node.key && !node.value
      ? [node.key, below(node)]
      : wholeSignature(node, following);
  const [head = '', returns] = splitOutside(text.replace(/:$/, ''), '->');
  const [, name = '', parameters = ''] = /^([^\s(]+)\s*(?:\((.*)\))?$/s.exec(head) ?? [];
  if (!TOOL_NAME.test(name)) {
    report.error(
      'INVALID_TOOL_SIGNATURE',
      range,
      `"${node.text}" is not a tool's signature.`,
      'Write name(parameter: type) -> type, and close every bracket.',
    );
    return undefined;
  }
  const tool = {
    name: { text: name, range: named ? named.valueRange : partOf(range, 0, name.length) },
    parameters: parseParameters(parameters, range, report),
    returns: returns === undefined ? undefined : parseType(returns, range, report),
  };
  return [tool, lines];
}

function add(tools: Tools, tool: Tool, report: Report): void {
  const { text, range } = tool.name;
  const twin = tools.get(text)?.name.range;
  if (twin)
    report.error(
      'DUPLICATE_TOOL',
      range,
      `${text} is already defined at ${twin.file}:${twin.line}.`,
      'Rename or remove one of them.',
    );
  else tools.set(text, tool);
}

function readSection(nodes: Node[], report: Report): Tools {
  const isDefault = ({ key, dash }: Node): boolean => !dash && DEFAULT_KEYS.test(key ?? '');
  const keys = new Keys(nodes.filter(isDefault), report, 'TOOLS');
  const defaults = { ...readDefaults(keys, report), timeout: keys.read(readTimeout, 'timeout') };
  const tools: Tools = new Map();
  const left = nodes.filter((node) => !isDefault(node));
  for (let node; (node = left.shift());) {
    const signature = readSignature(node, left, report);
    if (signature) add(tools, readTool(...signature, defaults, report), report);
  }
  return tools;
}

export function readLibrary(sources: Record<string, string>, report: Report): Library {
  const library: Library = { files: new Map(), project: new Map() };
  for (const file of Object.keys(sources).filter(isToolsFile).sort()) {
    const roots = topLevelOf(file, sources[file] ?? '', report);
    const stray = roots.find(({ key }) => key !== 'TOOLS');
    if (stray || !roots.length)
      report.error(
        'INVALID_TOOLS_FILE',
        stray?.range ?? startOf(file),
        'A tools file holds one TOOLS section and nothing else.',
        'Start it with "TOOLS:", and indent the rest.',
      );
    const tools = readSection(roots.filter(({ key }) => key === 'TOOLS').flatMap(itemsOf), report);
    library.files.set(file, tools);
    if (/^tools\//i.test(file)) for (const tool of tools.values()) add(library.project, tool, report);
  }
  return library;
}

const besides = (file: string, path: string): string =>
  [...file.split('/').slice(0, -1), ...path.split(/[/\\]/)]
    .reduce<string[]>(
      (parts, part) =>
        part === '..' && parts.length ? parts.slice(0, -1) : part === '.' ? parts : [...parts, part],
      [],
    )
    .join('/');

/** `file: "path" [a, b]` */
function readImport(node: Node, { files }: Library, report: Report): Tool[] {
  const [, path = '', list] = /^([^[]*)(\[.*\])?$/s.exec(node.value) ?? [];
  const file = besides(node.range.file, unquote(path.trim()));
  const tools = files.get(file);
  if (!tools) {
    report.error(
      'UNKNOWN_TOOLS_FILE',
      node.valueRange,
      `The project has no tools file ${file}.`,
      "Give the path from this file's folder, such as ../tools/orders.tools.abl.",
    );
    return [];
  }
  const find = ({ text, range }: Name): Tool | [] => {
    if (!tools.has(text))
      report.error('UNKNOWN_TOOL', range, `${file} has no tool ${text}.`, didYouMean(text, tools.keys()));
    return tools.get(text) ?? [];
  };
  return list ? readNames({ ...node, value: list }, report).flatMap(find) : [...tools.values()];
}

/** An agent's tools. What it says itself beats what it imports, which beats the project's tool of that name. */
export function readTools(nodes: Node[], library: Library, report: Report): Tools {
  const isImport = ({ key, value }: Node): boolean => key?.toLowerCase() === 'file' && value !== '';
  const imported = nodes.filter(isImport).flatMap((node) => readImport(node, library, report));
  const own = readSection(
    nodes.filter((node) => !isImport(node)),
    report,
  );
  const tools: Tools = new Map();
  for (const tool of [...imported, ...own.values()]) {
    const { text } = tool.name;
    tools.set(text, overlayTool(tools.get(text) ?? library.project.get(text), tool));
  }
  return tools;
}
