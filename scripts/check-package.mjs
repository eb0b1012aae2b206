// Installs Handback outside the checkout, from `npm pack` and from the last commit, and uses each as a newcomer would.
/* global fetch, URL */
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

const KEY = 'abl_a-key-for-the-package-check-0123456789abcdef';
const TSC = resolve('node_modules/@typescript/native/bin/tsc');
// What `npm run` adds to the environment belongs to the checkout.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|HANDBACK_|REDIS_URL|AMQP_URL)/.test(name),
);
const env = { ...Object.fromEntries(inherited), HANDBACK_API_KEY: KEY };

const CLIENT = `
import { Handback, type ChatReply } from 'handback/client';

const project = new Handback({ url: 'SERVED_AT', key: '${KEY}' }).project('first');
const reply: ChatReply = await project.chat({ message: 'Hello' });
// @ts-expect-error A reply's fields have their own types.
const wrong: number = reply.response;
console.log(reply.response);
`;

function run(cwd, program, ...args) {
  return execFileSync(program, args, {
    cwd,
    env,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: 600_000,
  });
}

function checkLockFiles() {
  for (const file of run('.', 'git', 'ls-files', '*package-lock.json').trim().split('\n'))
    assert.doesNotMatch(readFileSync(file, 'utf8'), /"resolved": "https?:/, `${file} names a registry.`);
}

function checkContents(dir) {
  for (const file of readdirSync(join(dir, 'dist'), { recursive: true }).filter((name) =>
    name.endsWith('.js'),
  )) {
    // esbuild heads each module with its path.
    const [stray] =
      /^\/\/ (bench\/|test\/|\S+\.test\.ts).*/m.exec(readFileSync(join(dir, 'dist', file), 'utf8')) ?? [];
    assert.equal(stray, undefined, `dist/${file} holds benchmark or test code.`);
  }
}

async function addressOf(server) {
  for await (const line of createInterface(server.stdout)) {
    const url = /serving .* at (http:\S+)/.exec(line)?.[1];
    if (url) return url;
  }
  throw new Error('handback serve ended without serving.');
}

async function checkConsole(url) {
  const page = await (await fetch(url)).text();
  const files = [...page.matchAll(/(?:src|href)="([^"]*assets\/[^"]+)"/g)].map(([, path]) => path);
  assert.ok(files.length, `The console is missing: ${page}`);
  for (const path of [...files, '/widget.js', '/openapi.json'])
    assert.equal((await fetch(new URL(path, url))).status, 200, path);
}

function checkClient(dir, url) {
  writeFileSync(join(dir, 'client.mts'), CLIENT.replace('SERVED_AT', url));
  run(dir, process.execPath, TSC, '--strict', '--module', 'nodenext', '--target', 'es2022', 'client.mts');
  assert.match(run(dir, process.execPath, 'client.mjs'), /[A-Z].*[.?]$/m);
}

async function checkInstall(dir, source) {
  mkdirSync(dir);
  writeFileSync(join(dir, 'package.json'), '{}');
  run(dir, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source);
  checkContents(join(dir, 'node_modules/handback'));
  const handback = join(dir, 'node_modules/.bin/handback');
  run(dir, handback, 'init', 'first');
  run(dir, handback, 'test', 'first');
  const server = spawn(handback, ['serve', 'first', '--port', '0'], {
    cwd: dir,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
    timeout: 300_000,
  });
  const exited = once(server, 'exit');
  try {
    const url = await addressOf(server);
    await checkConsole(url);
    checkClient(dir, url);
  } finally {
    server.kill();
    await exited;
  }
  console.log(`init, test, serve, the console and the client work from ${source}`);
}

const scratch = mkdtempSync(join(tmpdir(), 'handback-package-'));
try {
  checkLockFiles();
  run('.', 'npm', 'pack', '--loglevel', 'error', '--pack-destination', scratch);
  await checkInstall(join(scratch, 'packed'), join(scratch, readdirSync(scratch)[0]));
  const commit = run('.', 'git', 'rev-parse', 'HEAD').trim();
  await checkInstall(join(scratch, 'cloned'), `git+${pathToFileURL('.')}#${commit}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
