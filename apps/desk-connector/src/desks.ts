import type { Connection } from '@handback/contracts';
import { chatwoot } from './adapters/chatwoot';
import { slack } from './adapters/slack';
import { webhook } from './adapters/webhook';
import { zendesk } from './adapters/zendesk';
import type { Desk } from './desk';

/** Every desk but the built-in one, by its connection's type. */
export const DESKS: Partial<Record<Connection['type'], Desk>> = { chatwoot, slack, webhook, zendesk };
