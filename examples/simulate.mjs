// Plays customers and staff against the served examples, so that the console can be seen in use.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Handback } from 'handback/client';

const pick = (choices) => choices[Math.floor(Math.random() * choices.length)];
const sometimes = (share) => Math.random() < share;

async function customer(project, ...messages) {
  const number = 1000 + Math.floor(Math.random() * 9000);
  const caller = { userId: `simulated-${number}`, channel: pick(['web', 'web', 'app', 'sms']) };
  const session = project.session((await project.open({ caller })).session.id);
  for (const message of messages) await session.say(message.replace('#', number));
  return session;
}

const signedIn = (shop, request, ...rest) =>
  customer(shop, request, 'customer#@example.com', '2468', ...rest);
const refund = (shop, ...rest) =>
  signedIn(shop, pick(['I want a refund', 'Can I get my money back?']), ...rest);

async function review({ shop, pause }) {
  const session = await refund(shop, 'A-200');
  if (sometimes(0.3)) return;
  const task = shop.task((await session.escalation()).data.id);
  const reviewer = pick(['Reviewer 1', 'Reviewer 2']);
  await pause();
  await task.claim({ userId: reviewer });
  await pause();
  const [decision, message] = sometimes(0.75)
    ? ['approved', 'I have checked the order, and that is fine.']
    : ['rejected', 'The tent has been used, so we cannot take it back.'];
  await task.resolve({ decision, message, respondedBy: reviewer, apply: true });
  await session.say('Bye');
}

async function atTheDesk({ shop, pause }, opening, [greeting, answer, closing]) {
  const session = await customer(shop, ...opening);
  if (sometimes(0.3)) return;
  const name = pick(['Desk 1', 'Desk 2', 'Desk 3']);
  await pause();
  await session.reply({ name, text: greeting });
  await session.say(answer);
  if (sometimes(0.15)) return;
  await pause();
  await session.reply({ name, text: closing });
  await session.disconnect({ name });
  await session.wrapUp({ code: 'solved', notes: 'A simulated conversation.' });
  await session.say('Thanks');
}

const STORIES = [
  ({ parcels }) => customer(parcels, 'Where is my parcel?', 'K-#', 'T-#'),
  ({ shop }) => signedIn(shop, 'Where is my order?', pick(['A-100', 'A-400']), 'Goodbye'),
  review,
  ({ shop }) => refund(shop, pick(['A-100', 'A-300']), 'Bye'),
  (world) =>
    atTheDesk(
      world,
      ['My account was hacked', 'customer#@example.com'],
      [
        'I have locked the account. What did you notice?',
        'An order that I never placed.',
        'I have cancelled it.',
      ],
    ),
  (world) =>
    atTheDesk(
      world,
      ['I want to talk to a person'],
      ['Hello, how can I help?', 'Do you repair tent poles?', 'We do. Bring them to any of our shops.'],
    ),
];

async function simulate() {
  const { values } = parseArgs({
    options: {
      url: { type: 'string', default: 'http://127.0.0.1:3000' },
      conversations: { type: 'string', default: '60' },
      seconds: { type: 'string', default: '60' },
    },
  });
  const [count, ms] = [Number(values.conversations), Number(values.seconds) * 1000];
  if (!(count >= 1 && count <= 10_000 && ms >= 0))
    throw new Error('Expected --conversations from 1 to 10000, and --seconds of 0 or more.');
  const key = process.env.HANDBACK_API_KEY ?? readFileSync('.handback/api-key', 'utf8').trim();
  const handback = new Handback({ url: values.url, key });
  const { projects } = await handback.me();
  if (!['support-desk', 'order-help'].every((id) => projects.includes(id)))
    throw new Error(`${values.url} does not serve the examples.`);

  const pause = () => sleep((Math.random() * ms) / 3);
  const world = { shop: handback.project('support-desk'), parcels: handback.project('order-help'), pause };
  console.log(
    `Playing ${count} conversations over ${values.seconds} seconds. Watch support-desk at ${values.url}`,
  );
  const played = await Promise.allSettled(
    Array.from({ length: count }, (_, place) => pause().then(() => STORIES[place % STORIES.length](world))),
  );
  // A conflict means that someone in the console got to the task first.
  const failed = played.find(({ status, reason }) => status === 'rejected' && reason.status !== 409);
  if (failed) throw failed.reason;
  const { created, resolved, open } = (await world.shop.sla()).data;
  console.log(
    `Tasks in the last 24 hours: ${created} created, ${resolved} resolved. ${open} are left open for you.`,
  );
}

await simulate().catch((error) => {
  console.error(
    `${error.message}\nThe simulation needs "npm start" to be running, or --url and HANDBACK_API_KEY.`,
  );
  process.exitCode = 1;
});
