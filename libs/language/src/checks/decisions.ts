import { EscalationOutcome } from '@handback/contracts';
import type { Agent } from '../agent';
import { didYouMean, type Report } from '../diagnostic';
import { nodesOf } from '../expressions/ast';
import { rootOf } from '../names';
import type { Program } from '../program';
import { readingsIn } from '../reads';
import type { Escalation } from '../sections/escalate';
import type { HumanRule } from '../sections/on-human-complete';
import { comparisonIn } from './logic';
import { namesRead } from './unset';

const MEMBERS = ['outcome', 'decision', 'fields'];

/** The rule that each decision comes to: those that the rules name, and `undefined` for any other. */
function rulesTaken(rules: HumanRule[]): (HumanRule | undefined)[] {
  const decisions = [...new Set([...rules.map(({ decision }) => decision), undefined])];
  return decisions.map((given) =>
    rules.find(({ decision, negated }) => decision === undefined || (decision === given) !== negated),
  );
}

function checkRules(program: Program, agent: Agent, escalation: Escalation, report: Report): void {
  const taken = rulesTaken(escalation.onHumanComplete);
  for (const rule of escalation.onHumanComplete)
    if (!taken.includes(rule))
      report.warn(
        'ON_HUMAN_COMPLETE_NEVER_MATCHES',
        rule.range,
        'The entries above take every decision that this one would.',
        'Move it up, or remove it.',
      );
  const [first] = escalation.onHumanComplete;
  const ways = new Set(taken.map((rule) => rule?.target?.text ?? rule?.action ?? 'continue'));
  const paths = [
    ...readingsIn(agent).flatMap(({ reads }) => reads),
    ...namesRead(agent).map(({ text }) => text),
  ];
  // The outcome is "resolved" after a rejection too, so it serves only where no decision is named.
  const namesDecisions = escalation.onHumanComplete.some(({ decision }) => decision !== undefined);
  const readsAnswer = paths.some(
    (path) => rootOf(path) === 'escalation' && !(namesDecisions && path === 'escalation.outcome'),
  );
  if (!first || ways.size > 1 || readsAnswer) return;
  // A model is shown the decision, and may act on it where no rule speaks first.
  const isModelLed =
    program.settings.model && ways.has('continue') && !agent.flow && !agent.completions.length;
  report[isModelLed ? 'advise' : 'warn'](
    'REVIEWER_DECISION_IGNORED',
    first.range,
    `${agent.name.text} goes on the same way whatever the reviewer decides: a decision that no entry names continues too.`,
    'Add an entry such as IF decision != "approved": COMPLETE, or test escalation.decision.',
  );
}

/** "Approved" and "approve" are slips for "approved". "Denied" may be typed in as another decision. */
function isFormOf(value: string, decision: string): boolean {
  const stemOf = (word: string): string =>
    word
      .trim()
      .toLowerCase()
      .replace(/(e?d|e|al)$/, '');
  return stemOf(value) === stemOf(decision);
}

function checkConditions(agent: Agent, report: Report): void {
  const named = agent.escalation?.onHumanComplete.flatMap(({ decision }) => decision ?? []) ?? [];
  for (const { reads, ast, range } of readingsIn(agent)) {
    const members = reads.flatMap((path) =>
      rootOf(path) === 'escalation' ? (path.split('.')[1] ?? []) : [],
    );
    const never = (message: string, hint: string): void =>
      report.warn('DECISION_NEVER_MATCHES', range, message, hint);
    for (const member of members.filter((each) => !MEMBERS.includes(each)))
      never(
        `An escalation has no "${member}".`,
        didYouMean(member, MEMBERS) ?? 'Read escalation.outcome, escalation.decision or escalation.fields.',
      );
    const comparisons = ast && members.length ? nodesOf(ast).flatMap((node) => comparisonIn(node) ?? []) : [];
    for (const { path, values } of comparisons.filter(({ operator }) => /^([=!]=|(NOT )?IN)$/.test(operator)))
      for (const value of values.filter((each) => typeof each === 'string')) {
        const twin = named.find((decision) => isFormOf(value, decision));
        if (path === 'escalation.outcome' && !EscalationOutcome.safeParse(value).success)
          never(
            `"${value}" is not an outcome: those are ${EscalationOutcome.options.join(', ')}.`,
            didYouMean(value, EscalationOutcome.options) ??
              `For a reviewer's answer, test escalation.decision.`,
          );
        else if (path === 'escalation.decision' && twin && !named.includes(value))
          never(`Reviewers are offered "${twin}", and only the very same text matches.`, `Write "${twin}".`);
      }
  }
}

/** What an agent does with a reviewer's decision. */
export function checkDecisions(program: Program, agent: Agent, report: Report): void {
  if (agent.escalation) checkRules(program, agent, agent.escalation, report);
  checkConditions(agent, report);
}
