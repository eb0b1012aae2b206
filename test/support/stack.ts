import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Sources } from '@handback/language';
import { eventually, killChild, writeFiles } from './host';
import { clusterUrls, removeNamespace, type Mode } from './servers';

export const CLI = resolve('dist/handback.js');
export const ADMIN_KEY = 'abl_admin-key-for-tests-only-0123456789abcdef';

export interface Ran {
  status: number;
  stdout: string;
  stderr: string;
}

/** Runs the built CLI to its end. */
export const handback = (args: string[], { input = '', env = process.env } = {}): Promise<Ran> =>
  new Promise((done) => {
    const child = execFile(process.execPath, [CLI, ...args], { env }, (_, stdout, stderr) =>
      done({ status: child.exitCode ?? -1, stdout, stderr }),
    );
    // A command may end before it has read its input.
    child.stdin?.on('error', () => undefined).end(input);
  });

/** One `handback serve`. */
export class Process {
  output = '';
  url = '';
  readonly child: ChildProcess;

  constructor(args: string[], env: NodeJS.ProcessEnv) {
    this.child = spawn(process.execPath, [CLI, 'serve', ...args], { env });
    for (const stream of [this.child.stdout, this.child.stderr])
      stream?.on('data', (chunk: Buffer) => (this.output += chunk.toString()));
  }

  async ready(): Promise<this> {
    await eventually(
      async () => {
        if (this.child.exitCode !== null) throw new Error(`serve exited:\n${this.output}`);
        this.url = /(?:serving .* at |"url":")(http:\/\/[\d.]+:\d+)/.exec(this.output)?.[1] ?? '';
        return this.url && (await fetch(`${this.url}/health/ready`)).ok;
      },
      'serve to be ready',
      60_000,
    );
    return this;
  }

  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    return killChild(this.child, signal);
  }
}

export interface Call {
  body?: unknown;
  key?: string | null;
  headers?: Record<string, string>;
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- Tests read replies as clients do, with no schema.
export type Answered = { status: number; body: any };

/** The built CLI, serving projects as real processes on a store of their own. */
export class Stack {
  readonly dir = mkdtempSync(join(tmpdir(), 'handback-'));
  readonly namespace = `test-${randomUUID().slice(-12)}`;
  readonly processes: Process[] = [];
  readonly env: NodeJS.ProcessEnv;
  /** The folders that each process is started on. */
  readonly projects: string[] = [];
  /** The latest process that hosts the router. */
  router!: Process;
  /** For the next process. 0 takes any free port. */
  port = 0;

  constructor(
    readonly mode: Mode,
    env: NodeJS.ProcessEnv = {},
  ) {
    const urls = mode === 'cluster' ? clusterUrls() : { REDIS_URL: '', AMQP_URL: '' };
    this.env = {
      ...process.env,
      ...urls,
      HANDBACK_NAMESPACE: this.namespace,
      HANDBACK_API_KEY: ADMIN_KEY,
      HANDBACK_SECRET: 'a-secret-for-tests-only-0123456789abcdef',
      ...env,
    };
  }

  /** Adds a project from its files, or from a folder. */
  add(id: string, files?: Sources): this {
    this.projects.push(files ? writeFiles(join(this.dir, id), files) : id);
    return this;
  }

  /** Starts one process with these services, or with all of them. */
  async spawn(...only: string[]): Promise<Process> {
    const args = [
      ...this.projects,
      '--port',
      String(this.port),
      '--host',
      '127.0.0.1',
      '--data',
      join(this.dir, 'data'),
      ...(only.length ? ['--only', only.join()] : []),
    ];
    const started = new Process(args, this.env);
    this.processes.push(started);
    if (!only.length || only.includes('router')) this.router = started;
    return started.ready();
  }

  /** Embedded: one process. In a cluster: a router, an executor and each of `others`, a process apiece. */
  async start(...others: string[]): Promise<this> {
    await Promise.all(
      this.mode === 'embedded'
        ? [this.spawn()]
        : ['router', 'executor', ...others].map((service) => this.spawn(service)),
    );
    return this;
  }

  async call(method: string, path: string, { body, key = ADMIN_KEY, headers }: Call = {}): Promise<Answered> {
    const all = {
      ...(key && { authorization: `Bearer ${key}` }),
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...headers,
    };
    const response = await fetch(this.router.url + path, {
      method,
      headers: all,
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    return { status: response.status, body: await response.json() };
  }

  async chat(
    projectId: string,
    message: string,
    sessionId?: string,
    call: Call = {},
  ): Promise<Answered['body']> {
    return (
      await this.call('POST', '/api/v1/chat/agent', { ...call, body: { projectId, message, sessionId } })
    ).body;
  }

  async stop(): Promise<void> {
    await Promise.all(this.processes.map((each) => each.kill()));
    if (this.mode === 'cluster') await removeNamespace(this.namespace, this.env);
    rmSync(this.dir, { recursive: true, force: true });
  }
}
