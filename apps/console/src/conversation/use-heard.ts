import { useEffect, useEffectEvent, useReducer, useState } from 'react';
import { hear, NOTHING_HEARD, type Heard } from '../heard';
import { useWorkspace } from '../shell/workspace';
import { whileVisible } from '../while-visible';

/** Follows one session, once there is one. For another session, its component needs another key. */
export function useHeard(sessionId?: string): Heard & { error?: Error } {
  const { project } = useWorkspace();
  const [heard, tell] = useReducer(hear, NOTHING_HEARD);
  const [error, setError] = useState<Error>();
  const follow = useEffectEvent(async (signal: AbortSignal) => {
    if (!sessionId) return;
    const after = heard.messages.at(-1)?.id;
    for await (const event of project.session(sessionId).events({ after, signal })) tell(event);
  });
  useEffect(() => whileVisible((signal) => follow(signal).catch(setError)), [sessionId]);
  return { ...heard, error };
}
