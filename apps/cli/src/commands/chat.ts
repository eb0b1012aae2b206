import { createInterface } from 'node:readline';
import { MessageText } from '@handback/contracts';
import { follow, openLocal, type TurnRecord } from '@handback/runtime';
import { loadProject } from '../folder';
import { printable } from '../format';
import { terminalLog } from '../logs';

const PROJECT_ID = 'chat';

function print({ said, traced }: TurnRecord, withTrace?: boolean): void {
  if (withTrace)
    for (const { agent, type, data } of traced)
      console.log(printable(`  · ${agent} ${type} ${JSON.stringify(data)}`));
  for (const { role, name, content } of said)
    if (role !== 'user') console.log(printable(`${name}: ${content}`));
}

export async function chat(dir: string, { trace }: { trace?: boolean }): Promise<void> {
  const { sources } = loadProject(dir);
  const runtime = await openLocal({ log: terminalLog });
  await runtime.projects.publish(PROJECT_ID, sources);
  const ref = runtime.sessions.newRef(PROJECT_ID, 'terminal');

  let printed = 0;
  const show = (record: TurnRecord): void => {
    if (record.seq > printed) print(record, trace);
    printed = Math.max(printed, record.seq);
  };
  show(await runtime.sessions.send(ref, { type: 'open' }, { opening: {} }));

  // A timeout can make the agent speak between messages.
  const done = new AbortController();
  const following = (async () => {
    for await (const record of follow(runtime, ref, 1, done.signal)) show(record);
  })();

  const { isTTY } = process.stdin;
  const lines = createInterface({
    input: process.stdin,
    output: isTTY ? process.stdout : undefined,
    prompt: 'You: ',
  });
  lines.prompt();
  for await (const line of lines) {
    const { data: text, error } = MessageText.safeParse(line.trim());
    if (error && line.trim()) console.error(`Not sent: ${error.issues[0]?.message}`);
    if (text) {
      if (!isTTY) console.log(printable(`You: ${text}`));
      const record = await runtime.sessions.send(ref, { type: 'message', text });
      show(record);
      if (record.action === 'complete') break;
    }
    if (isTTY) lines.prompt();
  }
  process.stdin.destroy();
  done.abort();
  await following;
  await runtime.close();
}
