import type { Agent } from '../agent';
import { didYouMean, type Report } from '../diagnostic';
import type { Program } from '../program';
import type { SessionVariable } from '../sections/memory';
import { derived } from '../variables';

/** Equal for two declarations that name the same agents. */
export const writersOf = ({ modelWriters }: SessionVariable): string | undefined =>
  modelWriters
    ?.map(({ text }) => text)
    .sort()
    .join();

const firstWithWriters = derived(({ agents }: Program): Map<string, SessionVariable> => {
  const all = [...agents.values()].flatMap(({ memory }) =>
    memory.session.filter(({ modelWriters }) => modelWriters),
  );
  return new Map(all.reverse().map((variable) => [variable.name.text, variable]));
});

export function checkModelWriters(program: Program, agent: Agent, report: Report): void {
  const { agents } = program;
  for (const variable of agent.memory.session) {
    const { name, modelWriters } = variable;
    if (!modelWriters) continue;
    for (const { text, range } of modelWriters)
      if (!agents.has(text))
        report.error(
          'SESSION_MODEL_WRITER_UNKNOWN',
          range,
          `No agent is named ${text}.`,
          didYouMean(text, agents.keys()) ?? 'Use the name after AGENT: or SUPERVISOR:.',
        );
    const first = firstWithWriters(program).get(name.text);
    if (first && writersOf(first) !== writersOf(variable))
      report.error(
        'MEMORY_MODEL_WRITERS_INVALID',
        name.range,
        `${name.text} has other MODEL_WRITERS in ${first.name.range.file}, so no model could write it.`,
        'Give both the same list.',
      );
  }
}
