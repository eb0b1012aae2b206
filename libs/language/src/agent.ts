import type { Name, Report } from './diagnostic';
import { nodesOf } from './expressions/ast';
import { defineTemplates, readTemplate, type Template } from './expressions/template';
import { readFlow, withDigressionIntents, type Flow } from './flow/flow';
import { readCompletion, type Completion } from './sections/complete';
import { readDelegate, type Delegate } from './sections/delegate';
import { defineEntities } from './sections/entities';
import { readEscalation, type Escalation } from './sections/escalate';
import { readExecution, type Execution } from './sections/execution';
import { readGather, type Field } from './sections/gather';
import { readRoutes, type Route } from './sections/handoff';
import { readIdentity, type Identity } from './sections/identity';
import { readIntents, type Intent, type Intents } from './sections/intents';
import { readLifecycle, type Lifecycle } from './sections/lifecycle';
import { readMemory, type Memory } from './sections/memory';
import { readReturnHandler, type ReturnHandler } from './sections/on-return';
import type { Sections } from './source/documents';
import { readText } from './source/scalars';
import { readTools, type Library, type Tools } from './tools/section';

export interface Agent extends Lifecycle {
  name: Name;
  supervisor: boolean;
  identity: Identity;
  execution: Execution;
  intents: Intents;
  memory: Memory;
  fields: Field[];
  tools: Tools;
  flow?: Flow;
  routes: Route[];
  delegates: Delegate[];
  returnHandlers: ReturnHandler[];
  escalation?: Escalation;
  completions: Completion[];
  /** Replacements for built-in lines. */
  messages: Map<string, Template>;
}

/** The categories that a route compares `intent.category` with. */
export function intentsTestedBy({ when }: Pick<Route, 'when'>): Name[] {
  if (!when?.test) return [];
  return nodesOf(when.test.ast).flatMap((node) => {
    const sides = node.type === 'binary' ? [node.left, node.right] : [];
    if (!sides.some((side) => side.type === 'path' && side.path.join('.') === 'intent.category')) return [];
    return sides
      .flatMap(nodesOf)
      .flatMap((part) =>
        part.type === 'literal' && typeof part.value === 'string' && part.value
          ? { text: part.value, range: when.range }
          : [],
      );
  });
}

/** With no INTENTS, the categories are the ones that the routes test, and three common ones. */
function impliedIntents(routes: Pick<Route, 'when'>[]): Intent[] {
  const tested = routes.flatMap(intentsTestedBy);
  const [first] = tested;
  if (!first) return [];
  const names = new Set([...tested.map(({ text }) => text), 'greeting', 'farewell', 'escalation']);
  return [...names].map((text) => ({ name: { text, range: first.range }, keywords: [] }));
}

export function readAgent(sections: Sections, library: Library, report: Report): Agent | undefined {
  const { header } = sections;
  if (header.key === 'BEHAVIOR_PROFILE') {
    report.notRun(header.range, 'behaviour profiles');
    return undefined;
  }
  const name = { text: readText(header, report), range: header.valueRange };
  if (!/^[A-Za-z][A-Za-z0-9_]*$/.test(name.text)) {
    report.error(
      'INVALID_AGENT_NAME',
      name.range,
      `"${name.text}" is not an agent's name.`,
      'Use the letters A to Z, digits and underscores, such as Order_Status.',
    );
  }
  defineTemplates(sections.body('TEMPLATES'), report);
  const supervisor = header.key === 'SUPERVISOR';
  const nlu = sections.body('NLU');
  defineEntities(sections.body('ENTITIES'), nlu, report);
  const fields = sections.all('GATHER').flatMap((section) => readGather(section, report));
  const routes = readRoutes(sections.entries('HANDOFF'), report);
  const flow = readFlow(sections.all('FLOW'), fields, report);
  const delegates = sections.entries('DELEGATE').flatMap((item) => readDelegate(item, report) ?? []);
  const intents = readIntents(sections.body('INTENTS'), nlu, report);

  const agent: Agent = {
    name,
    supervisor,
    identity: readIdentity(sections, name, supervisor, report),
    execution: readExecution(sections.body('EXECUTION'), report),
    intents: {
      ...intents,
      categories: withDigressionIntents(
        intents.categories.length ? intents.categories : impliedIntents([...routes, ...delegates]),
        flow,
      ),
    },
    memory: readMemory(sections.body('MEMORY'), report),
    fields,
    tools: readTools(sections.body('TOOLS'), library, report),
    flow,
    routes,
    delegates,
    returnHandlers: sections.body('RETURN_HANDLERS').map((node) => readReturnHandler(node, report)),
    escalation: readEscalation(sections.all('ESCALATE'), report),
    completions: sections.entries('COMPLETE').flatMap((item) => readCompletion(item, report) ?? []),
    ...readLifecycle(sections, report),
    messages: new Map(
      sections.body('MESSAGES').map((node) => [node.key ?? node.text, readTemplate(node, report)]),
    ),
  };
  sections.done(report);
  return agent;
}
