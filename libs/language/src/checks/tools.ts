import type { Agent } from '../agent';
import { didYouMean, type Name, type Range, type Report } from '../diagnostic';
import { isWithin, rootOf } from '../names';
import type { Program } from '../program';
import { placeholdersOf, type Binding, type HttpBinding } from '../tools/binding';
import { isPastHost } from '../tools/pattern';
import { needsConfirmation, writes, type Tool } from '../tools/tool';
import { knownIn } from './writes';

/** Reports a name that `handback.yaml` should list under `key`, and does not. */
export function checkListed(
  { settings }: Program,
  key: 'auth_profiles' | 'mcp_servers',
  { text, range }: Name,
  report: Report,
): void {
  if (Object.hasOwn(settings[key], text)) return;
  const code = key === 'auth_profiles' ? 'UNKNOWN_AUTH_PROFILE' : 'UNKNOWN_MCP_SERVER';
  report.warn(
    code,
    range,
    `handback.yaml has no "${text}" under ${key}, so calls that need it will fail.`,
    didYouMean(text, Object.keys(settings[key])) ?? 'Add it there.',
  );
}

export function checkParameterName(
  { name, parameters }: Tool,
  text: string,
  range: Range,
  report: Report,
): void {
  const names = parameters.map((parameter) => parameter.name.text);
  if (!names.includes(text))
    report.error(
      'UNKNOWN_TOOL_PARAMETER',
      range,
      `${name.text} has no parameter "${text}".`,
      didYouMean(text, names) ?? 'Add it to the signature.',
    );
}

function checkAddress({ settings }: Program, { baseUrl, endpoint }: HttpBinding, report: Report): void {
  const [first = ''] = endpoint.parts;
  const isRelative =
    typeof first === 'string' ? !/^[a-z][a-z\d+.-]*:\/\//i.test(first) : !('setting' in first);
  if (isRelative && !baseUrl) {
    if (!settings.tool_defaults.base_url)
      report.warn(
        'TOOL_BASE_URL_MISSING',
        endpoint.range,
        'This endpoint names no host, so calls to it will fail.',
        'Add base_url under TOOLS, or under tool_defaults in handback.yaml.',
      );
    return;
  }
  const { parts, range } = isRelative && baseUrl ? baseUrl : endpoint;
  const [start = '', next] = parts;
  if (typeof start !== 'string' && 'setting' in start) return;
  const chooses =
    typeof start !== 'string' || (typeof next === 'object' && !('setting' in next) && !isPastHost(start));
  if (chooses)
    report.error(
      'TOOL_HOST_FROM_CONVERSATION',
      range,
      'A value from the conversation cannot choose the scheme, host or port.',
      'Write the host out, or use {{config.NAME}}.',
    );
  else if (!/^https?:\/\//i.test(start))
    report.error(
      'INVALID_ENDPOINT',
      range,
      'This is not an HTTP address.',
      'Start it with https:// or http://.',
    );
}

function checkBinding(program: Program, tool: Tool, binding: Binding, report: Report): void {
  for (const placeholder of placeholdersOf(binding))
    if ('argument' in placeholder && !placeholder.bare)
      checkParameterName(tool, rootOf(placeholder.argument), placeholder.range, report);
  if (binding.type === 'mcp') return checkListed(program, 'mcp_servers', binding.server, report);
  checkAddress(program, binding, report);
  const { auth = 'none', authProfile, authConfig = [] } = binding;
  const lacksSecret =
    auth !== 'none' &&
    auth !== 'custom' &&
    !authConfig.some(([key]) => ['token', 'api_key', 'client_secret'].includes(key));
  if (authProfile || lacksSecret) checkListed(program, 'auth_profiles', authProfile ?? tool.name, report);
}

function checkConfirmation(tool: Tool, report: Report): void {
  const { text, range } = tool.name;
  for (const name of tool.immutable ?? []) checkParameterName(tool, name.text, name.range, report);
  if (writes(tool) && !tool.confirm)
    report.warn(
      'SIDE_EFFECT_TOOL_WITHOUT_CONFIRMATION',
      range,
      `${text} may change something, and runs without asking the customer.`,
      'Add confirm: always or confirm: never, or side_effects: false if it only reads.',
    );
  // The question reads "Shall I <description>?".
  const isNoAction = /^(|an?|the|this|it|tool|used|\w+ing|\w*[^su]s)$/i.test(
    tool.description?.match(/\p{L}+/u)?.[0] ?? '',
  );
  if (needsConfirmation(tool) && !tool.consentAction && isNoAction)
    report.warn(
      'TOOL_CONFIRMATION_PHRASE_NOT_ACTION',
      range,
      `The customer is asked to confirm ${text}, and its description does not open with a verb.`,
      'Start it like "Refund the order", or add confirmation.consent_action.',
    );
}

function checkContext(
  program: Program,
  agent: Agent,
  { parameters, contextAccess }: Tool,
  report: Report,
): void {
  const { read = [], write = [] } = contextAccess ?? {};
  for (const { computed } of parameters)
    for (const path of computed?.reads ?? [])
      if (computed && !read.some(({ text }) => isWithin(path, `context.${text}`)))
        report.warn(
          'TOOL_PARAM_CONTEXT_KEY_NOT_READABLE',
          computed.range,
          `"${path}" is not readable here, so it has no value.`,
          'Write context.name, and list the name under context_access.read.',
        );
  for (const { text, range } of read)
    if (write.some((name) => name.text === text) && !knownIn(program, agent).has(rootOf(text)))
      report.warn(
        'TOOL_CONTEXT_ACCESS_READ_BEFORE_WRITE',
        range,
        `Only this tool writes "${text}", so it is unset on the first call.`,
        'GATHER it or SET it first.',
      );
}

function checkTool(program: Program, agent: Agent, tool: Tool, report: Report): void {
  const { text, range } = tool.name;
  checkConfirmation(tool, report);
  checkContext(program, agent, tool, report);
  for (const { target } of tool.process?.params ?? [])
    checkParameterName(tool, target.text, target.range, report);
  const isSampled = Object.hasOwn(program.settings.sample_results, text);
  if (tool.binding) checkBinding(program, tool, tool.binding, report);
  if (tool.binding && isSampled)
    report.warn(
      'TOOL_SAMPLED',
      program.placeOfSetting('sample_results', text),
      `${text} answers from these samples, and its back end is not called.`,
      'Remove them to call the back end.',
    );
  if (!tool.binding && !isSampled)
    report.warn(
      'TOOL_NOT_BOUND',
      range,
      `Nothing implements ${text}, so calls to it will fail.`,
      `Bind it in tools/${text}.tools.abl, or give it sample_results in handback.yaml.`,
    );
  if (!isSampled) return;
  program.settings.sample_results[text]?.forEach(({ when = {} }, at) => {
    for (const key of Object.keys(when))
      checkParameterName(tool, key, program.placeOfSetting('sample_results', text, at, 'when', key), report);
  });
}

export function checkTools(program: Program, report: Report): void {
  const declared = new Set<string>();
  for (const agent of program.agents.values())
    for (const [name, tool] of agent.tools) {
      declared.add(name);
      checkTool(program, agent, tool, report);
    }
  for (const name of Object.keys(program.settings.sample_results))
    if (!declared.has(name))
      report.warn(
        'UNKNOWN_TOOL',
        program.placeOfSetting('sample_results', name),
        `No agent has a tool ${name}.`,
        didYouMean(name, declared) ?? 'Declare it under TOOLS.',
      );
  for (const [name, server] of Object.entries(program.settings.mcp_servers))
    if (server.transport === 'http' && server.auth_profile)
      checkListed(
        program,
        'auth_profiles',
        { text: server.auth_profile, range: program.placeOfSetting('mcp_servers', name, 'auth_profile') },
        report,
      );
}
