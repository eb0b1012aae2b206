import { Manifest, Settings } from '@handback/contracts';
import { readAgent, type Agent } from './agent';
import { didYouMean, startOf, type Name, type Range, type Report } from './diagnostic';
import { actionsOfFlow } from './flow/flow';
import { LOCALE_FILE, readLocales, type Locales } from './locales';
import { readSettings, readYaml, SETTINGS_FILE } from './settings';
import { documentsOf } from './source/documents';
import { standInsFor } from './stand-ins';
import { isToolsFile, readLibrary } from './tools/section';

/** A project's text by path, with `/` between folders. */
export type Sources = Record<string, string>;

export interface Program {
  agents: Map<string, Agent>;
  /** For the threads of remote children. */
  standIns: Map<string, Agent>;
  /** The agent that starts each session. */
  entry: string;
  settings: Settings;
  locales: Locales;
  /** A session keeps its latest messages only for a project that mentions `recent_input`. */
  readsRecentInput: boolean;
  placeOfSetting(...path: PropertyKey[]): Range;
}

const MANIFEST_FILE = 'project.json';

/** The files that make up a version of a project. Everything else in its folder is skipped. */
export const SOURCE_PATTERNS = [
  LOCALE_FILE,
  /^agents\/.+\.(abl|agent\.ya?ml)$/i,
  /^tools\/.+\.abl$/i,
  /^(handback\.yaml|project\.json)$/,
];

/** The agents that an agent can pass work to. */
export const targetsOf = (agent: Agent): Name[] =>
  [
    ...agent.routes,
    ...agent.delegates,
    ...(agent.escalation?.onHumanComplete ?? []).flatMap(({ target }) => (target ? { to: target } : [])),
    ...actionsOfFlow(agent.flow).filter((action) => action.type === 'delegate'),
  ].map(({ to }) => to);

function readAgents(sources: Sources, report: Report): Map<string, Agent> {
  const agents = new Map<string, Agent>();
  const library = readLibrary(sources, report);
  for (const file of Object.keys(sources).sort()) {
    if (!/^agents\//i.test(file) || isToolsFile(file)) continue;
    if (/\.ya?ml$/i.test(file)) {
      report.notRun(startOf(file), 'the YAML form of an agent');
      continue;
    }
    for (const sections of documentsOf(file, sources[file] ?? '', report)) {
      const agent = readAgent(sections, library, report);
      if (!agent) continue;
      const twin = agents.get(agent.name.text);
      if (twin)
        report.error(
          'DUPLICATE_AGENT',
          agent.name.range,
          `${agent.name.text} is already defined in ${twin.name.range.file}.`,
          'Rename one of them.',
        );
      else agents.set(agent.name.text, agent);
    }
  }
  return agents;
}

function entryAgent(agents: Agent[], named: Name | undefined, report: Report): string {
  const names = agents.map(({ name }) => name.text);
  if (named) {
    if (!names.includes(named.text))
      report.error(
        'UNKNOWN_ENTRY_AGENT',
        named.range,
        `No agent is named ${named.text}.`,
        didYouMean(named.text, names) ?? 'Use the name after AGENT: or SUPERVISOR:.',
      );
    return named.text;
  }
  const targeted = new Set(agents.flatMap(targetsOf).map(({ text }) => text));
  const candidates = [
    agents,
    agents.filter(({ supervisor }) => supervisor),
    agents.filter(({ name }) => !targeted.has(name.text)),
  ];
  const entry = candidates.find(({ length }) => length === 1)?.[0];
  // After other errors, a missing or doubtful entry is most likely their echo.
  if (!entry && !report.diagnostics.some(({ severity }) => severity === 'error')) {
    if (agents[0])
      report.error(
        'AMBIGUOUS_ENTRY_AGENT',
        agents[0].name.range,
        'It is not clear which agent starts a conversation.',
        `Name it in ${SETTINGS_FILE}, such as "entry: ${names[0]}".`,
      );
    else
      report.error(
        'NO_AGENTS',
        startOf('agents'),
        'The project has no agents.',
        'Put a file named like front-desk.agent.abl in its agents folder.',
      );
  }
  return entry?.name.text ?? names[0] ?? '';
}

/** Reads a project as far as it can be read. A stored version is run from this alone, so no newer check can reject it. */
export function readProgram(sources: Sources, report: Report): Program {
  const { value: settings = Settings.parse({}), placeOf } = readSettings(
    sources[SETTINGS_FILE] ?? '',
    report,
  );
  const manifest = readYaml(
    MANIFEST_FILE,
    sources[MANIFEST_FILE] ?? '',
    Manifest,
    'INVALID_MANIFEST',
    report,
  );
  const agents = readAgents(sources, report);

  const text = settings.entry ?? manifest.value?.entry_agent ?? manifest.value?.entryAgent;
  const named = text
    ? { text, range: settings.entry ? placeOf('entry') : manifest.placeOf('entry_agent') }
    : undefined;
  return {
    agents,
    standIns: standInsFor([...agents.values()]),
    entry: entryAgent([...agents.values()], named, report),
    settings,
    readsRecentInput: Object.values(sources).some((text) => text.includes('recent_input')),
    locales: readLocales(sources, agents, report),
    placeOfSetting: placeOf,
  };
}
