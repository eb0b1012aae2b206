import { z } from 'zod';

export const Scope = z.enum([
  'session:read',
  'session:execute',
  'session:delete',
  'session:export',
  'task:read',
  'task:write',
  'desk:write',
  'sla:read',
  'project:read',
  'metrics:read',
]);
export type Scope = z.infer<typeof Scope>;

export interface ApiKey {
  id: string;
  name: string;
  /** Project ids, or `*` for all. */
  projects: string[];
  scopes: Scope[];
  /** Requests a second, in place of `HANDBACK_KEY_RATE`. */
  rate?: number;
  createdAt: string;
}
