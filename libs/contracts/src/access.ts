import { z } from 'zod';

export const Scope = z.enum([
  'session:read',
  'session:execute',
  'session:delete',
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
  createdAt: string;
}
