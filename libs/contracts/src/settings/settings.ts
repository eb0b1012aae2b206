import { z } from 'zod';
import { DAY, Duration } from '../duration';
import { Locale, ProjectId, TimeZone } from '../names';
import { Connections } from './connections';
import { EscalationSettings } from './escalation';
import { ModelSettings } from './model';
import { SlaSettings } from './sla';
import { TOOL_SETTINGS } from './tools';
import { WidgetSettings } from './widget';

/** `handback.yaml`. A `${NAME}` in it stays as written, and reads the environment where the value is used. */
export const Settings = z.strictObject({
  id: ProjectId.optional().describe("The project's id. The default is its folder's name."),
  entry: z.string().optional().describe('The agent that starts each conversation.'),
  locale: Locale.default('en-US'),
  time_zone: TimeZone.default('UTC').describe('Where "today" is, for a caller who names no time zone.'),
  unmapped_returns: z
    .enum(['gathered', 'none'])
    .default('gathered')
    .describe('What a route with no map brings back.'),
  late_hand_back: z.boolean().default(false).describe('Lets a one-way child hand back in a later turn.'),
  guardrail_fail_mode: z
    .enum(['open', 'closed'])
    .default('open')
    .describe('Whether content passes a guardrail whose check has no answer.'),
  retention: Duration.default(30 * DAY).describe('How long an ended session is kept.'),
  model: ModelSettings.optional(),
  escalation: EscalationSettings,
  connections: Connections,
  sla: SlaSettings,
  widget: WidgetSettings,
  ...TOOL_SETTINGS,
});
export type Settings = z.infer<typeof Settings>;

/** The `project.json` of an exported project. */
export const Manifest = z.object({ entry_agent: z.string().nullish(), entryAgent: z.string().nullish() });
