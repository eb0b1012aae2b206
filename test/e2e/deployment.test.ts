// No container runs here. These are the commands and probes of the deployment files, as plain processes.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Environment } from '@handback/contracts';
import {
  ADMIN_KEY,
  describeCluster,
  eventually,
  freePorts,
  Process,
  RecordingServer,
  sourcesOf,
  Stack,
} from '@handback/testing';
import { Agent, request } from 'undici';
import { parse, parseAllDocuments } from 'yaml';

const compose = parse(readFileSync('docker-compose.yml', 'utf8'), { merge: true });
const manifests = (name) =>
  parseAllDocuments(readFileSync(`deploy/kubernetes/${name}.yaml`, 'utf8')).map((each) => each.toJS());
const containerOf = (deployment) => deployment.spec.template.spec.containers[0];
const pod = containerOf(manifests('every-deployment')[0]);
const SERVICES = ['router', 'executor', 'delegate-worker', 'escalation', 'desk-connector'];

const AUTHORIZED = { authorization: `Bearer ${ADMIN_KEY}` };

const backEnd = new RecordingServer();
const pays = (name) => `
  TOOLS:
    pay() -> object
      type: http
      method: POST
      endpoint: "${backEnd.url}/${name}"
      confirm: never
  FLOW:
    work:
      REASONING: false
      CALL: pay()
      RESPOND: "Paid."
      THEN: COMPLETE`;
const till = () => `
  AGENT: Till
  GOAL: "Pay"${pays('till')}`;
const office = () => `
  AGENT: Office
  GOAL: "Have the clerk pay"
  MEMORY:
    session:
      - receipt
  DELEGATE:
    - TO: Clerk
      WHEN: true
      RETURNS:
        receipt: receipt
      ON_FAILURE: RESPOND "Not paid."
  COMPLETE:
    - WHEN: receipt IS SET
      RESPOND: "Receipt {{receipt}}."

  AGENT: Clerk
  GOAL: "Pay"${pays('clerk')}`;

it('runs the same commands under Kubernetes as under Compose', () => {
  expect(manifests('deployments').map((each) => containerOf(each).args)).toEqual(
    SERVICES.map((name) => compose.services[name].command.filter((arg) => arg !== '/projects')),
  );
});

it("passes each of the operator's settings from .env to every service under Compose", () => {
  const passed = Object.keys(Environment.shape).map((name) => [
    name,
    expect.stringContaining(name.startsWith('HANDBACK_') ? `\${${name}:` : '://'),
  ]);
  for (const name of SERVICES) expect(compose.services[name].environment).toEqual(Object.fromEntries(passed));
});

describeCluster('the deployed services', () => {
  let stack: Stack;
  const running: Record<string, Process> = {};
  function start(name, env = {}) {
    const args = compose.services[name].command
      .slice(1)
      .flatMap((arg) => (arg === '/projects' ? stack.projects : arg));
    const started = new Process([...args, '--host', '127.0.0.1', '--port', '0'], { ...stack.env, ...env });
    stack.processes.push(started);
    return started;
  }
  const status = async ({ url }, probe) => (await fetch(url + probe.httpGet.path)).status;

  beforeAll(async () => {
    stack = new Stack('cluster').add('till', sourcesOf(till())).add('office', sourcesOf(office()));
    await Promise.all(SERVICES.map((name) => (running[name] = start(name)).ready()));
    stack.router = running.router;
  });
  afterAll(() => stack.stop());

  it('pass their probes', async () => {
    for (const service of Object.values(running))
      for (const probe of [pod.startupProbe, pod.livenessProbe, pod.readinessProbe])
        expect(await status(service, probe)).toBe(200);
    const script = compose.services.router.healthcheck.test.at(-1);
    execFileSync(process.execPath, ['-e', script.replace('http://127.0.0.1:3000', running.router.url)]);
  });

  it('keep a router in service while it has no broker', async () => {
    const [port] = await freePorts(1);
    const router = start('router', { AMQP_URL: `amqp://127.0.0.1:${port}` });
    router.url = await eventually(() => /"url":"(.*?)"/.exec(router.output)?.[1]);
    expect(await status(router, pod.readinessProbe)).toBe(200);
    expect(await (await fetch(`${router.url}/health/ready`)).json()).toMatchObject({ broker: 'down' });
  });

  /** Sends SIGTERM in the middle of a payment, which then succeeds. */
  async function drain(project, ...names) {
    backEnd.answer('hang');
    // As a proxy does, this keeps its connection open after the reply.
    const proxy = new Agent({ keepAliveTimeout: 60_000 });
    const reply = request(`${stack.router.url}/api/v1/chat/agent`, {
      dispatcher: proxy,
      method: 'POST',
      headers: { ...AUTHORIZED, 'content-type': 'application/json' },
      body: JSON.stringify({ projectId: project, message: 'Pay' }),
    }).then(({ body }) => body.json());
    const { response } = await eventually(() => backEnd.requests[0]);
    const exits = Promise.all(names.map((name) => running[name].kill('SIGTERM')));
    for (const name of names)
      await eventually(async () => (await status(running[name], pod.readinessProbe).catch(() => 0)) !== 200);
    response.writeHead(200, { 'content-type': 'application/json' }).end('{"receipt": "R-1"}');
    await exits;
    expect(names.map((name) => running[name].child.exitCode)).toEqual(names.map(() => 0));
    expect(backEnd.requests).toHaveLength(1);
    return (await reply.finally(() => proxy.close())).response;
  }

  it('finish a delegate in hand on SIGTERM', async () => {
    expect(await drain('office', 'delegate-worker')).toBe('Receipt R-1.');
  });

  it('finish a turn in hand and deliver its reply on SIGTERM, though an event stream is open', async () => {
    const { sessionId } = await stack.chat('till', 'Pay');
    backEnd.requests = [];
    const stream = await fetch(`${running.router.url}/api/projects/till/sessions/${sessionId}/events`, {
      headers: AUTHORIZED,
    });
    expect(stream.status).toBe(200);
    expect(await drain('till', 'router', 'executor', 'escalation', 'desk-connector')).toContain('Paid.');
    await stream.text();
  });
});
