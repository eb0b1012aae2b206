import { effectKind } from '../effect';
import type { FactWrite } from '../memory/facts';
import type { Secret, Session, Variables } from '../session';
import type { Traced } from '../turn';

/** Hidden work for a worker: a session of its own, with the child as its only agent. */
export interface Errand {
  session: Session;
  /** What the child is asked, in words. */
  instruction?: string;
}

export interface DelegateRequest extends Errand {
  /** Absent: the operator's default. */
  timeout?: number;
}

interface Report {
  traced?: Traced[];
  tokens?: number;
  secrets?: Secret[];
}

/** Everything that the child did to shared memory travels in here, so a result that comes late changes nothing. */
export type DelegateResult = Report &
  (
    | { ok: true; response: string; variables: Variables; memory?: Variables; writes?: FactWrite[] }
    | { ok: false; error: string }
  );

export const DELEGATE_TIMEOUT: DelegateResult = { ok: false, error: 'Delegate timeout' };

export const delegateEffect = effectKind<DelegateRequest, DelegateResult>('delegate');
