#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, InvalidArgumentError, Option } from 'commander';
import { UsageError } from './usage-error';

// This file is built to dist/, beside which the package's manifest lies.
const { version } = createRequire(import.meta.url)('../package.json') as { version: string };

const list = (text: string): string[] => text.split(',').map((item) => item.trim());

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Expected a number from 0 to 65535.');
  return Number(text);
}

const dataOption = (): Option =>
  new Option('--data <dir>', 'where embedded mode keeps its data').default('.handback');

// Each command is loaded when it is called, so that none pays for another's libraries.
const program = new Command('handback')
  .description('Runs ABL agents, and brings control and values back exactly once.')
  .version(version);

program
  .command('init')
  .description('make a small project with a test')
  .argument('<dir>', 'its folder')
  .option('--schemas', 'only write the JSON Schemas, for a project that exists')
  .action(async (dir, options) => (await import('./commands/init')).init(dir, options));

program
  .command('check')
  .description("report a project's mistakes")
  .argument('<dir>', "the project's folder")
  .option('--json', 'print the diagnostics as JSON')
  .option('--strict', 'show advice too')
  .action(async (dir, options) => (await import('./commands/check')).check(dir, options));

program
  .command('graph')
  .description('print the agents and their return paths as Mermaid')
  .argument('<dir>', "the project's folder")
  .option('--json', 'print the nodes and edges as JSON')
  .action(async (dir, options) => (await import('./commands/graph')).graph(dir, options));

program
  .command('chat')
  .description('hold a conversation in the terminal')
  .argument('<dir>', "the project's folder")
  .option('--trace', "show each turn's trace events")
  .action(async (dir, options) => (await import('./commands/chat')).chat(dir, options));

program
  .command('test')
  .description("run a project's conversation tests")
  .argument('<dirs...>', 'project folders, or folders of projects')
  .option('--grep <text>', "only the tests with this text in their name or their file's")
  .option('--junit <file>', 'also write the results as JUnit XML')
  .option('--live', "ask the project's real model")
  .action(async (dirs, options) => (await import('./commands/test')).test(dirs, options));

program
  .command('export')
  .description('print a stored session as a conversation test')
  .argument('<project>', "the project's id")
  .argument('<session>', "the session's id")
  .addOption(dataOption())
  .action(async (id, session, options) =>
    (await import('./commands/export')).exportTest(id, session, options),
  );

program
  .command('serve')
  .description('serve projects over HTTP')
  .argument('[dirs...]', 'project folders, or folders of projects')
  .option('--port <n>', 'the port to listen on', port, 3000)
  .option('--host <address>', 'the address to listen on (default: loopback when embedded, all in a cluster)')
  .addOption(dataOption())
  .option('--watch', 'reload a project when its files are saved')
  .option('--only <services>', 'in a cluster, run only these services', list)
  .hook('preAction', async () => (await import('./v8')).tuneV8())
  .action(async (dirs, options) => (await import('./commands/serve')).serve(dirs, options));

program
  .command('desk')
  .description('work with desk connections')
  .command('verify')
  .description("check a connection's credentials and set-up, and name what is wrong")
  .argument('<dir>', "the project's folder")
  .argument('<connection>', 'its name in handback.yaml')
  .action(async (dir, name) => (await import('./commands/desk')).verifyDesk(dir, name));

program
  .command('deploy')
  .description("make each folder its project's current version; open sessions keep theirs")
  .argument('<dirs...>', 'project folders, or folders of projects')
  .addOption(dataOption())
  .action(async (dirs, options) => (await import('./commands/deploy')).deploy(dirs, options));

program
  .command('versions')
  .description("list a project's deploys, newest first")
  .argument('<project>', "the project's id")
  .addOption(dataOption())
  .action(async (id, options) => (await import('./commands/deploy')).versions(id, options));

program
  .command('rollback')
  .description('make an earlier version the current one; open sessions keep theirs')
  .argument('<project>', "the project's id")
  .argument('[version]', 'as listed by "handback versions" (default: the one before)')
  .addOption(dataOption())
  .action(async (id, version, options) => (await import('./commands/deploy')).rollback(id, version, options));

program
  .command('set-aside')
  .description('list the inputs that were given up on, newest first')
  .addOption(dataOption())
  .action(async (options) => (await import('./commands/set-aside')).setAside(options));

const keys = program.command('keys').description('manage API keys');

keys
  .command('create')
  .description('create a key, and print it this once')
  .argument('<name>', 'who or what will hold it')
  .requiredOption('--projects <ids>', 'project ids, or * for all', list)
  .requiredOption('--scopes <scopes>', 'such as session:read,session:execute, or * for all', list)
  .option('--rate <n>', 'the most requests a second that it may make of one router')
  .addOption(dataOption())
  .action(async (name, options) => (await import('./commands/keys')).createKey(name, options));

keys
  .command('list')
  .description('list the keys')
  .addOption(dataOption())
  .action(async (options) => (await import('./commands/keys')).listKeys(options));

keys
  .command('revoke')
  .description('revoke a key')
  .argument('<id>', 'its id, as listed')
  .addOption(dataOption())
  .action(async (id, options) => (await import('./commands/keys')).revokeKey(id, options));

try {
  await program.parseAsync();
} catch (error) {
  // A system error, such as a port in use or a folder that cannot be written, names its own cause.
  if (!(error instanceof UsageError || (error instanceof Error && 'syscall' in error))) throw error;
  console.error(error.message);
  process.exit(1);
}
