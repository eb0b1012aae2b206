import { readAgent, type Agent } from './agent';
import { Report } from './diagnostic';
import { documentsOf } from './source/documents';

/** The window bounds the history that a remote child is sent. */
const STAND_IN = 'AGENT: Remote\nEXECUTION:\n  conversation_history_window: 200';

/** A remote child has a thread like any other. Here it is an agent that declares nothing, and speaks its parent's built-in lines. */
export function standInsFor(agents: Agent[]): Map<string, Agent> {
  const report = new Report();
  const standIns = new Map<string, Agent>();
  for (const { routes, delegates, messages } of agents)
    for (const { to, remote } of [...routes, ...delegates])
      for (const sections of remote ? documentsOf(to.range.file, STAND_IN, report) : [])
        standIns.set(to.text, {
          ...(readAgent(sections, { files: new Map(), project: new Map() }, report) as Agent),
          name: to,
          messages,
        });
  return standIns;
}
