import type { Name, Report } from '../diagnostic';
import { Keys } from '../source/keys';
import type { Sections } from '../source/documents';
import { itemsOf, readBoolean, readChoice, readText, readTexts } from '../source/scalars';

type Role = 'router' | 'orchestrator' | 'assistant';

/** What an agent says of itself: the material of a model's prompt. */
export interface Identity {
  goal: string;
  persona?: string;
  expertise: string[];
  limitations: string[];
  instructions?: string;
  systemPrompt?: string;
  description?: string;
  language?: string;
  role?: Role;
}

function readRole(sections: Sections, name: Name, supervisor: boolean, report: Report): Role | undefined {
  const keys = new Keys(sections.body('BEHAVIOR'), report, 'BEHAVIOR');
  const role = keys.read(readChoice(['router', 'orchestrator', 'assistant']), 'role');
  const direct = keys.read(readBoolean, 'canRespondDirectly');
  keys.done();
  const implied = direct === undefined ? undefined : direct ? 'orchestrator' : 'router';
  if ((role && implied && role !== implied) || (supervisor && role === 'assistant')) {
    report.error(
      'AGENT_EXECUTION_ROLE_CONFLICT',
      name.range,
      `${name.text} cannot have the role ${role}.`,
      'Remove canRespondDirectly, and make a supervisor a router or an orchestrator.',
    );
  }
  return role ?? implied;
}

export function readIdentity(sections: Sections, name: Name, supervisor: boolean, report: Report): Identity {
  const plain = sections.all(
    'GOAL',
    'PERSONA',
    'LIMITATIONS',
    'INSTRUCTIONS',
    'SYSTEM_PROMPT',
    'DESCRIPTION',
    'LANGUAGE',
    'VERSION',
  );
  // Where IDENTITY and a plain section set the same thing, the later one wins.
  const nodes = [...plain, ...sections.all('IDENTITY').flatMap(itemsOf)].sort(
    (a, b) => a.range.line - b.range.line,
  );
  const keys = new Keys(nodes, report, 'the header');
  const last = (...names: string[]): string | undefined =>
    keys
      .all(...names)
      .map((node) => readText(node, report))
      .at(-1);
  const goal = last('GOAL', 'role');
  if (!goal)
    report.error(
      'MISSING_GOAL',
      name.range,
      `${name.text} has no GOAL.`,
      'Add GOAL: "what this agent is for".',
    );
  last('VERSION');
  const identity = {
    goal: goal ?? '',
    persona: last('PERSONA'),
    expertise: keys.gather(readTexts, 'expertise'),
    limitations: keys.gather(readTexts, 'LIMITATIONS'),
    instructions: last('INSTRUCTIONS'),
    systemPrompt: last('SYSTEM_PROMPT'),
    description: last('DESCRIPTION'),
    language: last('LANGUAGE'),
    role: readRole(sections, name, supervisor, report),
  };
  keys.done();
  const prompt = nodes.findLast(({ key }) => key?.toUpperCase() === 'SYSTEM_PROMPT');
  if (prompt && identity.limitations.length && !/\{\{\s*limitations\s*\}\}/.test(identity.systemPrompt ?? ''))
    report.warn(
      'SYSTEM_PROMPT_LIMITATIONS_APPENDED',
      prompt.range,
      'This prompt has no place for the LIMITATIONS, so they are added at its end.',
      'Write {{limitations}} where they belong.',
    );
  return identity;
}
