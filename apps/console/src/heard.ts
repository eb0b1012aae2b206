import type { Message, SessionEvent } from '@handback/client';

/** What a session's event stream has told so far. */
export interface Heard {
  messages: Message[];
  /** A reply that a model is still writing. */
  draft: string;
  ended: boolean;
  /** Unknown until the first connection is made or fails. */
  online?: boolean;
}

export const NOTHING_HEARD: Heard = { messages: [], draft: '', ended: false };

export function hear(heard: Heard, event: SessionEvent): Heard {
  switch (event.type) {
    case 'message':
      return { ...heard, messages: [...heard.messages, event.data], draft: '' };
    case 'text_delta':
      return { ...heard, draft: heard.draft + event.data.delta };
    case 'text_reset':
      return { ...heard, draft: '' };
    case 'complete':
      return { ...heard, ended: true };
    case 'connected':
    case 'disconnected':
      return { ...heard, draft: '', online: event.type === 'connected' };
    default:
      return heard;
  }
}

/** A reviewer's answer names them in its text, for channels that show no author. */
export function textOf({ role, name, content }: Message): string {
  const label = `[Human Agent ${name}]: `;
  return role === 'human' && content.startsWith(label) ? content.slice(label.length) : content;
}
