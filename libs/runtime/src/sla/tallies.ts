import type { Settings } from '@handback/contracts';
import {
  DELEGATE_TIMEOUT,
  hasMissed,
  policyFor,
  responseDue,
  type Session,
  type TaskNews,
  type Traced,
} from '@handback/engine';
import type { TurnRecord } from '../sessions/stored';
import { countTime, type Timing } from './histogram';
import type { Tally } from './totals';

type Counted = string | false | [name: string, amount: number];

const talliesOf = (counted: Counted[], at: number, cell?: Tally['cell']): Tally[] =>
  counted
    .filter((each) => each !== false)
    .map((each) => (typeof each === 'string' ? ([each, 1] as const) : each))
    .map(([name, amount]) => ({ at, name, amount, cell }));

function countedFor(settings: Settings, { change, task, at, target }: TaskNews): Counted[] {
  const time = (timing: Timing): Counted[] =>
    countTime(timing, policyFor(settings, task).calendar.between(task.createdAt, at));
  switch (change) {
    case 'responded': {
      const met = task.sla.respondBy !== undefined && !hasMissed(task, 'first_response');
      return [met && 'first_response.met', ...time('wait')];
    }
    case 'breached':
      return [`${target}.missed`, task.sla.missed?.length === 1 && 'breaches'];
    case 'resolved':
      return [change, !hasMissed(task, 'resolution') && 'resolution.met', ...time('resolution')];
    // A limit of the transfer or of the pause can end a task early. It can meet no target after that.
    case 'expired':
      return [
        change,
        !task.sla.missed && 'breaches',
        !hasMissed(task, 'resolution') && 'resolution.missed',
        responseDue(task) !== undefined && 'first_response.missed',
      ];
    case 'created':
    case 'raised':
    case 'cancelled':
      return [change];
    default:
      return [];
  }
}

export const taskTallies = (settings: Settings, news: TaskNews): Tally[] =>
  talliesOf(countedFor(settings, news), news.at, news.task);

export const endTallies = ({ tasks, disposition }: Session, at: number): Tally[] =>
  talliesOf(['finished', !!tasks?.length && 'withPerson', disposition === 'timeout' && 'timedOut'], at);

export function delegateOutcome({ success, error }: Traced['data']): 'success' | 'failure' | 'timeout' {
  if (success) return 'success';
  return !DELEGATE_TIMEOUT.ok && error === DELEGATE_TIMEOUT.error ? 'timeout' : 'failure';
}

export const delegateTallies = ({ traced, at }: TurnRecord): Tally[] =>
  traced
    .filter(({ type }) => type === 'delegate_complete')
    .flatMap(({ data }) => {
      const outcome = delegateOutcome(data);
      return talliesOf(
        [
          'delegate.calls',
          outcome !== 'success' && 'delegate.failures',
          outcome === 'timeout' && 'delegate.timeouts',
        ],
        at,
      );
    });
