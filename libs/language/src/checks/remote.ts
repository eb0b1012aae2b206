import type { Agent } from '../agent';
import type { Report } from '../diagnostic';
import type { Program } from '../program';
import { checkListed } from './tools';

export function checkRemotes(program: Program, agent: Agent, report: Report): void {
  for (const { to, remote } of [...agent.routes, ...agent.delegates]) {
    if (!remote) continue;
    if (program.agents.has(to.text))
      report.error(
        'DUPLICATE_AGENT',
        to.range,
        `${to.text} is an agent of this project, so a remote one cannot have that name.`,
        'Rename one of them.',
      );
    if (remote.auth || remote.authProfile)
      checkListed(program, 'auth_profiles', remote.authProfile ?? to, report);
  }
  for (const { to, remote, history, range } of agent.routes)
    if (remote && history === undefined)
      report.warn(
        'REMOTE_HANDOFF_SENDS_FULL_HISTORY',
        range,
        `With no HISTORY, ${to.text} is sent the whole conversation.`,
        'Add HISTORY: none, summary_only or full.',
      );
}
