import {
  convert,
  fieldsOf,
  holds,
  isEmpty,
  isMap,
  isRequired,
  isWithin,
  REDACT,
  type Parameter,
  type Tool,
  type Value,
  type Values,
} from '@handback/language';
import { line, render } from '../lines/lines';
import { keepSecret, mask } from '../memory/masking';
import { scopeOf } from '../memory/scope';
import { carry, maskingOf, type Carried } from '../memory/write';
import type { Frame } from '../session';
import type { Turn } from '../turn';
import type { ToolError } from './effect';

export type Arguments = Record<string, Carried>;

/** The arguments to call with, or why there will be no call. */
export type Gated = { args: Arguments } | { error: ToolError };

const mapped = (args: Arguments, valueOf: (carried: Carried) => Value | undefined): Values =>
  Object.fromEntries(
    Object.entries(args).flatMap(([name, carried]) =>
      carried.value === undefined ? [] : [[name, valueOf(carried) ?? null]],
    ),
  );

export const plainArguments = (args: Arguments): Values => mapped(args, ({ value }) => value);

/** For people: sensitive ones masked, and hidden ones left out. */
export function shownArguments({ parameters }: Tool, args: Arguments): Values {
  const shown = mapped(args, ({ value, masking }) => (masking ? mask(value, masking) : value));
  for (const { name, hiddenFromTrace } of parameters) if (hiddenFromTrace) delete shown[name.text];
  return shown;
}

/** An `expr` parameter sees only the variables that the tool lists. */
function computed(
  turn: Turn,
  frame: Frame,
  { contextAccess }: Tool,
  { computed: expression }: Parameter,
): Carried {
  const scope = scopeOf(turn, frame);
  const isReadable = (path: string): boolean =>
    contextAccess?.read.some(({ text }) => isWithin(path, `context.${text}`)) ?? false;
  const value = expression?.evaluate({
    ...scope,
    read: (path) => (isReadable(path.join('.')) ? scope.read(path.slice(1)) : undefined),
  });
  const maskings = expression?.reads
    .filter(isReadable)
    .map((path) => maskingOf(turn, frame, path.slice('context.'.length)));
  return { value, masking: maskings?.find(Boolean) };
}

function supplied(turn: Turn, frame: Frame, tool: Tool, parameter: Parameter, given: Arguments): Carried {
  const {
    name: { text: name },
    source,
    from = name,
  } = parameter;
  if (source === 'expr') return computed(turn, frame, tool, parameter);
  if (source === 'auth') return carry(turn, frame, `caller.${from}`);
  if (source) return carry(turn, frame, from);
  const own = (Object.hasOwn(given, name) && given[name]) || { value: undefined };
  const isGathered =
    isEmpty(own.value) &&
    isRequired(parameter) &&
    fieldsOf(turn.agentOf(frame)).some((field) => field.name.text === name);
  return isGathered ? carry(turn, frame, name) : own;
}

/** A setting is read only when the request is made, so that it is never part of the conversation. */
const carriedParameters = ({ parameters }: Tool): Parameter[] =>
  parameters.filter(({ source }) => source !== 'config');

/** Each parameter from its source. What the caller gives for one with a source of its own is dropped. */
export function collectArguments(turn: Turn, frame: Frame, tool: Tool, given: Arguments): Arguments {
  const args: Arguments = {};
  for (const parameter of carriedParameters(tool)) {
    const carried = supplied(turn, frame, tool, parameter, given);
    const initial = carried.value == null ? parameter.default?.evaluate(scopeOf(turn, frame)) : undefined;
    args[parameter.name.text] = initial === undefined ? carried : { value: initial };
  }
  const unknown = Object.keys(given).filter(
    (name) => !tool.parameters.some((parameter) => parameter.name.text === name),
  );
  if (unknown.length)
    turn.trace(frame, 'warning', { code: 'call_argument_unknown', toolName: tool.name.text, names: unknown });
  return args;
}

/** Converts each argument to its declared type. */
export function checkArguments(turn: Turn, frame: Frame, tool: Tool, given: Arguments): Gated {
  const args: Arguments = {};
  const [missing, invalid]: [string[], string[]] = [[], []];
  for (const parameter of carriedParameters(tool)) {
    const name = parameter.name.text;
    const { value, masking } = given[name] ?? {};
    const converted = value === undefined ? undefined : convert(value, parameter.schema ?? {});
    if (isRequired(parameter) && isEmpty(value) && !(converted === null && parameter.schema?.anyOf))
      missing.push(name);
    else if (converted !== undefined) args[name] = { value: converted, masking };
    else if (!isEmpty(value)) invalid.push(name);
  }
  if (!missing.length && !invalid.length) return { args };
  turn.trace(frame, 'tool_precondition_failed', { toolName: tool.name.text, missing, invalid });
  return missing.length
    ? {
        error: {
          code: 'TOOL_REQUIRED_INPUT_MISSING',
          message: `${tool.name.text} needs ${missing.join(', ')}.`,
        },
      }
    : {
        error: {
          code: 'TOOL_INPUT_INVALID',
          message: `${tool.name.text} was given the wrong type for ${invalid.join(', ')}.`,
        },
      };
}

/** Runs `process.before`. */
export function processBefore(turn: Turn, frame: Frame, { name, process }: Tool, original: Arguments): Gated {
  let args = original;
  const scope = (): ReturnType<typeof scopeOf> =>
    scopeOf(turn, frame, { locals: { params: plainArguments(args) } });
  const set = (parameter: string, value: Value | undefined, reads: string[]): void => {
    const sources = reads.map((path) =>
      path.startsWith('params.') ? args[path.split('.')[1] ?? '']?.masking : maskingOf(turn, frame, path),
    );
    const masking = sources.some(Boolean) ? (args[parameter]?.masking ?? REDACT) : undefined;
    if (masking) keepSecret(turn.session, value, masking);
    if (value !== undefined) args = { ...args, [parameter]: { value, masking } };
    else
      turn.trace(frame, 'warning', { code: 'value_expression_unresolved', toolName: name.text, parameter });
  };
  for (const { target, value } of process?.params ?? [])
    set(target.text, value.evaluate(scope()), value.reads);

  for (const { test, onFail } of process?.requires ?? []) {
    const passed = holds(test, scope());
    const locals = { params: mapped(args, ({ value, masking }) => (masking ? mask(value, masking) : value)) };
    const text =
      !passed && 'text' in onFail && onFail.text ? render(turn, frame, onFail.text, { locals }) : undefined;
    turn.trace(frame, 'process_before_require', {
      toolName: name.text,
      condition: test.source,
      passed,
      ...(!passed && { action: onFail.action, message: text }),
    });
    if (passed) continue;
    if (onFail.action === 'use_original') args = original;
    if (onFail.action === 'fallback') {
      const values = onFail.values.evaluate(scope());
      for (const [parameter, value] of Object.entries(isMap(values) ? values : {}))
        set(parameter, value, onFail.values.reads);
    }
    if (onFail.action !== 'reask' && onFail.action !== 'block') continue;
    const message = text ?? line(turn, frame, 'failure_default');
    if (onFail.action === 'reask') turn.say(frame, message);
    return { error: { code: 'TOOL_PRECONDITION_FAILED', message } };
  }
  return { args };
}
