import { didYouMean, startOf, type Report } from '../diagnostic';
import { outline, type Node } from './outline';
import { itemsOf } from './scalars';

const HEADERS = ['AGENT', 'SUPERVISOR', 'BEHAVIOR_PROFILE'];

const SECTIONS = new Set([
  ...HEADERS,
  'GOAL',
  'INTENTS',
  'MEMORY',
  'GATHER',
  'TOOLS',
  'FLOW',
  'HANDOFF',
  'RETURN_HANDLERS',
  'DELEGATE',
  'ESCALATE',
  'COMPLETE',
  'EXECUTION',
  'VERSION',
  'DESCRIPTION',
  'LANGUAGE',
  'PERSONA',
  'LIMITATIONS',
  'INSTRUCTIONS',
  'IDENTITY',
  'SYSTEM_PROMPT',
  'BEHAVIOR',
  'CONSTRAINTS',
  'GUARDRAILS',
  'ON_START',
  'HOOKS',
  'ON_ERROR',
  'MESSAGES',
  'TEMPLATES',
  'ACTION_HANDLERS',
  'NLU',
  'MULTI_INTENT',
  'ENTITIES',
  'LOOKUP_TABLES',
  'ATTACHMENTS',
  'DESTINATIONS',
  'TRANSFER_FLOW_POLICIES',
  'CONVERSATION',
  'AGENTS',
  'STATE',
  'POLICIES',
  'COMMUNICATION',
  'TESTS',
]);

const RETIRED: Record<string, [code: string, hint: string] | undefined> = {
  MODE: ['UNKNOWN_SECTION', 'Remove it; an agent with a FLOW is scripted, and one without is not.'],
  MODEL: ['UNKNOWN_SECTION', 'Set the model under EXECUTION, or in handback.yaml.'],
  ROUTING: ['UNKNOWN_SECTION', 'Write the routes under HANDOFF.'],
  GLOSSARY: ['E105', 'Explain the terms under INSTRUCTIONS.'],
};

/** The sections of one agent. A repeated section merges, and one that no reader takes is reported. */
export class Sections {
  private left: Node[] = [];

  constructor(readonly header: Node) {}

  add(section: Node): void {
    this.left.push(section);
  }

  all(...names: string[]): Node[] {
    const found = this.left.filter((section) => names.includes(section.key ?? ''));
    if (found.length) this.left = this.left.filter((section) => !found.includes(section));
    return found;
  }

  /** The lines under every section of this name. */
  body(name: string): Node[] {
    return this.all(name).flatMap(itemsOf);
  }

  /** The dash entries of a section. A lone entry may leave out its dash. */
  entries(name: string): Node[] {
    return this.all(name).flatMap((section) =>
      section.children[0]?.dash === false ? [section] : itemsOf(section),
    );
  }

  done(report: Report): void {
    for (const { key, text, range } of this.left) report.notRun(range, key ?? text);
  }
}

function reportStray(node: Node, report: Report): void {
  const { key, text, range } = node;
  if (key === undefined || node.dash) {
    const meant = didYouMean(text.split(/\s/, 1)[0] ?? '', SECTIONS);
    report.error(
      'UNEXPECTED_LINE',
      range,
      `"${text}" is outside any section.`,
      meant
        ? `${meant} A section's name ends with a colon.`
        : 'Indent it under a section, or start it with # to make it a comment.',
    );
    return;
  }
  const cased = SECTIONS.has(key.toUpperCase()) ? `Write ${key.toUpperCase()} in upper case.` : undefined;
  const [code, hint] = (Object.hasOwn(RETIRED, key) && RETIRED[key]) || [
    'UNKNOWN_SECTION',
    cased ?? didYouMean(key, SECTIONS) ?? 'Indent it under the section that it belongs to.',
  ];
  report.error(code, { ...range, length: key.length }, `${key} is not a section.`, hint);
}

/** The top-level lines of a source file. A header that is one space off is still a header. */
export const topLevelOf = (file: string, source: string, report: Report): Node[] =>
  outline(file, source, report, (node) => node.indent === 1 && !node.dash && SECTIONS.has(node.key ?? ''));

/** Splits a file into its agents: each header starts a new one. */
export function documentsOf(file: string, source: string, report: Report): Sections[] {
  const roots = topLevelOf(file, source, report);
  const [first] = roots;
  if (!first || !HEADERS.includes(first.key ?? '')) {
    const lowerCase = HEADERS.includes(first?.key?.toUpperCase() ?? '');
    const hint = lowerCase
      ? 'Write section names in upper case; Handback does not read the YAML form.'
      : 'Start it with "AGENT: Name" or "SUPERVISOR: Name".';
    report.error(
      'MISSING_AGENT_HEADER',
      first?.range ?? startOf(file),
      'This file does not start with AGENT or SUPERVISOR.',
      hint,
    );
    return [];
  }

  const documents: Sections[] = [];
  let flow: Node | undefined;
  for (const node of roots) {
    const isSection =
      !node.dash && (SECTIONS.has(node.key ?? '') || node.text.startsWith('USE BEHAVIOR_PROFILE'));
    if (isSection) flow = node.key === 'FLOW' ? node : undefined;
    if (isSection && HEADERS.includes(node.key ?? '')) documents.push(new Sections(node));
    else if (isSection) documents.at(-1)?.add(node);
    // After FLOW, a step may sit at the left margin.
    else if (flow && node.key && node.key !== node.key.toUpperCase()) flow.children.push(node);
    else reportStray(node, report);
  }
  return documents;
}
