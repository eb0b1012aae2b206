import { z } from 'zod';
import { Scope } from '../access';
import { Locale } from '../names';
import { Success } from './values';

export const Me = Success.extend({
  key: z.object({ id: z.string(), name: z.string(), scopes: z.array(Scope) }),
  projects: z.array(z.string()).describe('The projects that exist and that the key covers.'),
});
export type Me = z.infer<typeof Me>;

export const WidgetStart = z.object({ locale: Locale.optional() });
export type WidgetStart = z.infer<typeof WidgetStart>;

const Mappings = z.array(z.object({ from: z.string(), to: z.string() }));

export const ProjectGraph = z.object({
  entry: z.string(),
  nodes: z.array(
    z.object({
      id: z.string(),
      kind: z.enum(['agent', 'supervisor', 'remote', 'desk', 'inbox']),
      label: z.string(),
    }),
  ),
  edges: z.array(
    z.object({
      kind: z.enum(['handoff', 'delegate', 'escalation']),
      from: z.string(),
      to: z.string(),
      when: z.string().optional(),
      passes: Mappings,
      returns: z
        .object({ action: z.enum(['continue', 'resume_intent']), map: Mappings, sets: z.array(z.string()) })
        .optional()
        .describe('Left out on a one-way edge.'),
    }),
  ),
});
export type ProjectGraph = z.infer<typeof ProjectGraph>;

export const GraphQuery = z.object({
  version: z
    .string()
    .regex(/^[\da-f]{16}$/, 'expected a version, as a session names it')
    .optional()
    .describe('Left out: the current one.'),
});
export type GraphQuery = z.infer<typeof GraphQuery>;

export const GraphReply = Success.extend({ version: z.string(), graph: ProjectGraph });
export type GraphReply = z.infer<typeof GraphReply>;
