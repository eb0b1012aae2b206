import { didYouMean, type Name, type Report } from '../diagnostic';
import { readAssignments } from '../expressions/assignment';
import { flatten, readActions, type Action } from '../flow/actions';
import { Keys, keyword, type Reader } from '../source/keys';
import type { Node } from '../source/outline';
import { itemsOf, readBoolean, readChoice, readNames, readText } from '../source/scalars';
import { isSafeMethod, readBinding, type Binding, type Defaults } from './binding';
import { readTimeout } from './limits';
import { overlay, overlayParameters, readParameters, readType, schemaOf, type Parameter } from './parameters';
import { readProcess, type Process } from './process';
import type { Schema } from './types';

/** Whatever is absent was not written, so that an agent's declaration can be laid over the project's. */
export interface Tool {
  name: Name;
  parameters: Parameter[];
  returns?: Schema;
  description?: string;
  sideEffects?: boolean;
  confirm?: 'always' | 'never' | 'when_side_effects';
  immutable?: Name[];
  consentAction?: string;
  onResult?: Action[];
  onError?: Action[];
  contextAccess?: { read: Name[]; write: Name[] };
  process?: Process;
  storeResult?: boolean;
  scrubSecrets?: boolean;
  /** For each attempt, in milliseconds. */
  timeout?: number;
  binding?: Binding;
}

/** Unless it says otherwise, only a tool that uses a safe HTTP method is trusted to change nothing. */
export const writes = ({ sideEffects, binding }: Tool): boolean =>
  sideEffects ?? !(binding?.type === 'http' && isSafeMethod(binding.method));

export const needsConfirmation = (tool: Tool): boolean =>
  tool.confirm === 'always' || (tool.confirm === 'when_side_effects' && writes(tool));

/** The parameters that a model sees and may fill. Whatever else it sends must be dropped. */
export const modelParameters = ({ parameters }: Tool): Parameter[] =>
  parameters.filter(({ source, hiddenFromModel }) => !source && !hiddenFromModel);

/** The JSON Schema of a tool's arguments, for a model. */
export const modelSchemaOf = (tool: Tool): Schema => schemaOf(modelParameters(tool));

/** What tools' `on_result` and `on_error` do. */
export const actionsOfTools = (tools: Iterable<Tool>): Action[] =>
  flatten([...tools].flatMap(({ onResult = [], onError = [] }) => [...onResult, ...onError]));

export const overlayTool = (under: Tool | undefined, over: Tool): Tool => ({
  ...overlay(under, over),
  parameters: overlayParameters(under?.parameters ?? [], over.parameters),
});

const CONFIRM = ['always', 'never', 'when_side_effects'] as const;

const readConfirm: Reader<Tool['confirm']> = (node, report) => {
  const word = readText(node, report);
  if (/^(true|yes)$/i.test(word)) {
    report.warn(
      'NOT_PORTABLE',
      node.valueRange,
      `Handback reads ${word} as always; Kore.ai's runtime does not ask.`,
      'Write always.',
    );
    return 'always';
  }
  const confirm = /^(false|no)$/i.test(word)
    ? 'never'
    : CONFIRM.find((choice) => keyword(choice) === keyword(word));
  if (!confirm)
    report.warn(
      'UNKNOWN_CONFIRM_VALUE',
      node.valueRange,
      `"${word}" is not a value of confirm, so the tool runs without asking.`,
      didYouMean(word, CONFIRM) ?? `Use one of: ${CONFIRM.join(', ')}.`,
    );
  return confirm;
};

const readReaction: Reader<Action[]> = (node, report) => {
  const keys = new Keys(itemsOf(node), report, node.key ?? '');
  const assignments = keys.gather(readAssignments, 'set');
  const actions = keys.gather((list) => readActions(itemsOf(list), report), 'do');
  keys.done();
  return [{ type: 'set', assignments }, ...actions];
};

const readContextAccess: Reader<Tool['contextAccess']> = (node, report) => {
  const keys = new Keys(itemsOf(node), report, 'context_access');
  const access = { read: keys.gather(readNames, 'read'), write: keys.gather(readNames, 'write') };
  if (access.write[0])
    report.notRun(access.write[0].range, 'write in context_access (on_result sets variables)');
  keys.done();
  return access;
};

const NOT_RUN =
  'request_variants body_schema output_schema cache compaction model_context provides pii_access tls_profile auth_jit consent connection result_secrets secret_access call_transfer protocol wsdl soap_action soap_version'.split(
    ' ',
  );

/** Gives the keys under `hints:` and `confirmation:` their dotted names. */
const dotted = (lines: Node[]): Node[] =>
  lines.flatMap((line) =>
    /^(hints|confirmation)$/i.test(line.key ?? '')
      ? itemsOf(line).map((item) => ({ ...item, key: item.key && `${line.key}.${item.key}` }))
      : line,
  );

/** Reads the attributes under a signature. */
export function readTool(
  signature: Tool,
  lines: Node[],
  defaults: Defaults & Pick<Tool, 'timeout'>,
  report: Report,
): Tool {
  const keys = new Keys(dotted(lines), report, `the tool ${signature.name.text}`);
  const effect = keys.read(readChoice(['read_only', 'state_write', 'side_effect']), 'effect');
  const sideEffects = keys.read(readBoolean, 'side_effects', 'hints.side_effects');
  const detailed = keys.gather(readParameters, 'params', 'parameters');
  const attributes: Tool = {
    name: signature.name,
    parameters: overlayParameters(
      overlayParameters(signature.parameters, detailed),
      signature.parameters.map(({ name }) => ({ name })),
    ),
    returns: keys.read(readType, 'returns'),
    description: keys.read(readText, 'description'),
    // Where the two disagree, the tool is taken to write.
    sideEffects: effect ? effect !== 'read_only' || sideEffects === true : sideEffects,
    confirm: keys.read(readConfirm, 'confirm', 'confirmation.require'),
    immutable: keys.read(readNames, 'immutable', 'confirmation.immutable_params'),
    consentAction: keys.read(readText, 'confirmation.consent_action', 'consent_action'),
    onResult: keys.read(readReaction, 'on_result'),
    onError: keys.read(readReaction, 'on_error'),
    contextAccess: keys.read(readContextAccess, 'context_access'),
    process: keys.read(readProcess, 'process'),
    storeResult: keys.read(readBoolean, 'store_result'),
    scrubSecrets: keys.read(readBoolean, 'scrub_secrets'),
    timeout: keys.read(readTimeout, 'timeout', 'hints.timeout') ?? defaults.timeout,
    binding: readBinding(keys, lines, signature.name.range, defaults, report),
  };
  const isKnown = ({ key = '' }: Node): boolean =>
    /^(hints|confirmation)\./i.test(key) || NOT_RUN.some((name) => keyword(name) === keyword(key));
  keys.notRun(
    ...dotted(lines)
      .filter(isKnown)
      .map(({ key = '' }) => key),
  );
  keys.done();
  return overlay(signature, attributes);
}
