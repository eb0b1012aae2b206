import type { Name, Range, Report } from '../diagnostic';
import { Keys } from '../source/keys';
import { itemsOf, readChoice, readDuration, readText } from '../source/scalars';
import { readPattern, type Pattern } from '../tools/pattern';

/** Where a child that is not in the project is found. */
export interface Remote {
  endpoint: Pattern;
  /** The credential itself is in the settings. */
  auth?: { type: 'bearer' | 'api_key'; header?: string };
  /** The default is the profile that has the agent's name, if there is one. */
  authProfile?: Name;
  /** For one exchange. */
  timeout?: number;
}

function checkEndpoint({ parts, range }: Pattern, report: Report): void {
  const isUrl = (text: string): boolean => /^https?:\/\/[^\s/?#]+\S*$/i.test(text) && URL.canParse(text);
  if (parts.some((part) => typeof part !== 'string' && !('setting' in part)))
    report.error(
      'INVALID_ENDPOINT',
      range,
      "A remote agent's address cannot depend on the conversation.",
      'Write it out, or use {{config.NAME}}.',
    );
  else if (parts.every((part) => typeof part === 'string') && !isUrl(parts.join('')))
    report.error(
      'INVALID_ENDPOINT',
      range,
      'This is not an HTTP address.',
      'Write it like https://agents.example/booking.',
    );
}

/** Takes the remote keys of a HANDOFF or DELEGATE entry. They may sit beside its other keys, or under `REMOTE`. */
export function readRemote(entry: Keys, at: Range, report: Report): Remote | undefined {
  const nodes = [...entry.all('LOCATION', 'ENDPOINT', 'PROTOCOL'), ...entry.gather(itemsOf, 'REMOTE')];
  const keys = new Keys(nodes, report, 'a remote entry');
  if (keys.read(readChoice(['local', 'remote']), 'LOCATION') === 'local' || !nodes.length) {
    for (const { key, text, range } of keys.rest()) report.notRun(range, `${key ?? text} on a local target`);
    return undefined;
  }
  const endpoint = keys.require(readPattern, at, 'ENDPOINT');
  if (endpoint) checkEndpoint(endpoint, report);
  const protocol = keys.node('PROTOCOL');
  if (protocol && readText(protocol, report).toLowerCase() !== 'a2a')
    report.error(
      'UNSUPPORTED_REMOTE_PROTOCOL',
      protocol.valueRange,
      'Handback reaches remote agents by A2A only.',
      'Write a2a, or call a REST service as a tool.',
    );

  const authNode = keys.node('auth');
  const auth = new Keys(authNode ? itemsOf(authNode) : [], report, 'auth');
  const type = authNode && auth.require(readChoice(['bearer', 'api_key']), authNode.range, 'type');
  const remote = {
    endpoint: endpoint ?? { parts: [], range: at },
    auth: type && { type, header: auth.read(readText, 'header') },
    authProfile: keys.read(
      (node) => ({ text: readText(node, report), range: node.valueRange }),
      'auth_profile',
    ),
    timeout: keys.read(readDuration('ms'), 'timeout'),
  };
  auth.done();
  keys.done();
  return remote;
}
