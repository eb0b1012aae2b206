import { textOf, type Route, type Tool, type Values } from '@handback/language';
import { PASSED, SKIPPED, type Steps } from '../effect';
import { render, sayLine } from '../lines/lines';
import { readVariable } from '../memory/scope';
import type { Frame, Utterance } from '../session';
import { plainArguments, type Arguments, type Gated } from '../tools/arguments';
import type { ToolReply } from '../tools/effect';
import type { Said, Turn } from '../turn';
import { takeDetour } from './detour';
import { guard, hasGuardrails } from './guardrails';

const BLOCKED = '[BLOCKED]';

/** Gives true when the message is blocked. The transcript keeps what passed, so no later prompt holds the rest. */
export const guardInput = (turn: Turn, frame: Frame, utterance: Utterance): Steps<boolean> =>
  hasGuardrails(turn, frame, 'input') ? checkInput(turn, frame, utterance) : PASSED;

function* checkInput(turn: Turn, frame: Frame, utterance: Utterance): Steps<boolean> {
  const verdict = yield* guard(turn, frame, 'input', utterance.text);
  const heard = turn.said.find(({ role, content }) => role === 'user' && content === utterance.text);
  utterance.text = 'blocked' in verdict ? BLOCKED : textOf(verdict.content);
  if (heard) heard.content = utterance.text;
  if ('blocked' in verdict) turn.say(frame, verdict.blocked);
  return 'blocked' in verdict;
}

/** Passes everything that an agent said in this turn through that agent's output guardrails. */
export function guardReplies(turn: Turn): Steps {
  // An aborted turn takes no detour but that of a guardrail.
  turn.detour = undefined;
  return turn.said.some((said) => isGuarded(turn, said)) ? checkReplies(turn) : SKIPPED;
}

const isGuarded = ({ program }: Turn, { role, name = '' }: Said): boolean =>
  role === 'assistant' && Boolean(program.agents.get(name)?.guardrails.length);

function* checkReplies(turn: Turn): Steps {
  const blocked = new Set<string>();
  for (const said of [...turn.said]) {
    if (!isGuarded(turn, said)) continue;
    const frame = [...turn.ran, ...turn.session.stack].findLast(({ agent }) => agent === said.name);
    if (!frame || !hasGuardrails(turn, frame, 'output')) continue;
    const verdict = yield* guard(turn, frame, 'output', said.content);
    if (!('blocked' in verdict)) said.content = textOf(verdict.content);
    else if (blocked.has(verdict.blocked)) turn.said.splice(turn.said.indexOf(said), 1);
    else blocked.add((said.content = verdict.blocked));
  }
  yield* takeDetour(turn);
}

const refusal = (message: string): { error: { code: string; message: string } } => ({
  error: { code: 'GUARDRAIL_BLOCKED', message },
});

export function* guardArguments(turn: Turn, frame: Frame, args: Arguments): Steps<Gated> {
  if (!hasGuardrails(turn, frame, 'tool_input')) return { args };
  const verdict = yield* guard(turn, frame, 'tool_input', plainArguments(args));
  if ('blocked' in verdict) return refusal(verdict.blocked);
  return {
    args: Object.fromEntries(
      Object.entries(verdict.content as Values).map(([name, value]) => [name, { ...args[name], value }]),
    ),
  };
}

export function* guardResult(turn: Turn, frame: Frame, reply: ToolReply): Steps<ToolReply> {
  if (!('result' in reply) || !hasGuardrails(turn, frame, 'tool_output')) return reply;
  const { result, ...rest } = reply;
  const verdict = yield* guard(turn, frame, 'tool_output', result);
  return { ...rest, ...('blocked' in verdict ? refusal(verdict.blocked) : { result: verdict.content }) };
}

/** Gives true when the route is refused. What it passes is the author's to name, so it is never rewritten. */
export const guardHandoff = (turn: Turn, frame: Frame, route: Route): Steps<boolean> =>
  hasGuardrails(turn, frame, 'handoff') ? checkHandoff(turn, frame, route) : PASSED;

function* checkHandoff(turn: Turn, frame: Frame, { to, pass, summary }: Route): Steps<boolean> {
  const context = Object.fromEntries(pass.map(({ text }) => [text, readVariable(turn, frame, text) ?? null]));
  const handoff = { to: to.text, context, summary: summary ? render(turn, frame, summary) : null };
  const verdict = yield* guard(turn, frame, 'handoff', handoff);
  if ('content' in verdict && textOf(verdict.content) === textOf(handoff)) return false;
  turn.trace(frame, 'handoff_completed', {
    to: to.text,
    outcome: 'rejected',
    code: 'guardrail',
    durationMs: 0,
  });
  if ('blocked' in verdict) turn.say(frame, verdict.blocked);
  else sayLine(turn, frame, 'guardrail_blocked');
  return true;
}

/** Whether a call of this tool has more to pass than the tool's own gates. */
export function isSupervised(turn: Turn, frame: Frame, tool: Tool): boolean {
  const { constraints, guardrails, onError } = turn.agentOf(frame);
  return (
    onError.some(({ delays }) => delays.length) ||
    guardrails.some(({ kinds }) => kinds.includes('tool_input') || kinds.includes('tool_output')) ||
    constraints.some(({ before }) => typeof before === 'object' && before.text === tool.name.text)
  );
}
