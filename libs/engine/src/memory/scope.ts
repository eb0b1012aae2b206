import {
  localText,
  memberOf,
  persistentAt,
  storedPath,
  valueAt,
  type Scope,
  type Value,
  type Values,
} from '@handback/language';
import type { Frame, Utterance, Variables } from '../session';
import type { Turn } from '../turn';
import { GRANTED, ownPath, sharedPath } from './holders';
import { shownValues } from './masking';
import { recentInput } from './recent';

function sessionFacts({ session, messageMetadata }: Turn): Values {
  const { id, projectId, channel, locale, timeZone, caller } = session;
  const current = { language: locale.split('-')[0] ?? locale, locale, timezone: timeZone };
  return {
    ...caller,
    sessionId: id,
    sessionPrincipalId: caller?.['userId'] ?? id,
    projectId,
    channel,
    interaction: { current },
    messageMetadata: messageMetadata ?? null,
  };
}

type Supplier = (turn: Turn, frame: Frame, utterance?: Utterance) => Value | undefined;

const language: Supplier = ({ session }) => session.locale.split('-')[0];

/** The names that the runtime supplies. */
const SUPPLIED = new Map<string, Supplier>([
  ['intent', (_, frame, utterance) => utterance?.understood[frame.agent]?.intent],
  ['input', (_, __, utterance) => utterance?.text],
  ['turn_input', (turn) => turn.utterance?.text],
  ['session', sessionFacts],
  [
    'system',
    (turn, frame) => ({
      channel: turn.session.channel,
      channelType: turn.session.channel,
      isVoice: false,
      locale: turn.session.locale,
      language: language(turn, frame) ?? null,
    }),
  ],
  ['caller', ({ session }) => session.caller],
  ['_metadata', ({ session }) => session.metadata],
  ['session_id', ({ session }) => session.id],
  ['project_id', ({ session }) => session.projectId],
  ['user_id', ({ session }) => session.caller?.['userId']],
  ['tenant_id', ({ session }) => session.caller?.['tenantId']],
  ['session_principal_id', ({ session }) => session.caller?.['userId'] ?? session.id],
  ['recent_input', (turn) => recentInput(turn).join('\n')],
  ['channel', ({ session }) => session.channel],
  ['locale', ({ session }) => session.locale],
  ['language', language],
  ['_validation_retries', (_, frame) => frame.rejections],
  ['_validation_exceeded', (_, frame) => frame.exceeded],
]);

/** `locale.key`: the session's text, else the one in the project's own locale. */
function translation(turn: Turn, frame: Frame, key: string): string | undefined {
  const { program, session } = turn;
  const text =
    localText(program, session.locale, frame.agent, key) ??
    localText(program, program.settings.locale, frame.agent, key);
  return text?.render(scopeOf(turn, frame, { masked: true }));
}

export interface ScopeOptions {
  /** The message being handled: the source of `intent` and `input`. */
  utterance?: Utterance;
  /** Names that exist for this one evaluation, ahead of all others. */
  locals?: Values;
  /** Sensitive values read as their masks. */
  masked?: boolean;
}

/** What an agent's expressions and templates can read. */
export function scopeOf(turn: Turn, frame: Frame, { utterance, locals, masked }: ScopeOptions = {}): Scope {
  const agent = turn.agentOf(frame);
  const valuesOf = (variables?: Variables): Values | undefined =>
    variables && masked ? shownValues(variables) : variables?.values;
  const scope: Scope = {
    now: () => turn.now,
    random: () => turn.host.random(),
    read(path) {
      const root = path[0] ?? '';
      if (locals && Object.hasOwn(locals, root)) return valueAt(locals, path);
      const persistent = agent.memory.persistent.length ? persistentAt(agent, path.join('.')) : undefined;
      if (persistent) {
        if (persistent.access === 'write') return undefined;
        const stored = storedPath(path.join('.')).split('.');
        const depth = storedPath(persistent.name.text).split('.').length;
        return (
          valueAt(valuesOf(turn.session.memory), stored) ??
          valueAt(persistent.initial?.evaluate(scope), stored, depth)
        );
      }
      if (root === GRANTED) {
        const name = path.join('.');
        const shared = sharedPath(turn, frame, name)?.split('.');
        return (
          (shared && valueAt(valuesOf(turn.session.memory), shared)) ??
          valueAt(valuesOf(frame), ownPath(name).split('.'))
        );
      }
      // Writing one member of `session` or `caller` leaves the others in sight.
      const own = Object.hasOwn(frame.values, root) ? valueAt(valuesOf(frame), path) : undefined;
      if (own !== undefined) return own;
      if (root === 'locale' && path.length > 1) return translation(turn, frame, path.slice(1).join('.'));
      if (root === 'context' && path.length > 1 && !Object.hasOwn(frame.values, root))
        return scope.read(path.slice(1));
      const supplier = SUPPLIED.get(root);
      if (!supplier && Object.hasOwn(frame.values, root)) return undefined;
      return valueAt(
        supplier ? supplier(turn, frame, utterance) : memberOf(turn.session.caller, root),
        path,
        1,
      );
    },
  };
  return scope;
}

export const readVariable = (turn: Turn, frame: Frame, path: string): Value | undefined =>
  scopeOf(turn, frame).read(path.split('.'));
