import { delegatePerformer } from '../delegates/performer';
import { MEMORY_PERFORMERS } from '../memory/performers';
import { REMOTE_PERFORMERS } from '../remote/performers';
import { HISTORY_PERFORMER } from './history';
import { MODEL_PERFORMERS } from './models';
import { PAUSE_PERFORMER } from './pause';
import type { Performer } from './perform';
import { SECRETS_PERFORMER } from './secrets';
import { TOOL_PERFORMERS } from './tools';

/** One for each kind of effect that the engine can ask for. */
export const PERFORMERS: Performer[] = [
  delegatePerformer,
  HISTORY_PERFORMER,
  ...MODEL_PERFORMERS,
  ...MEMORY_PERFORMERS,
  PAUSE_PERFORMER,
  SECRETS_PERFORMER,
  ...TOOL_PERFORMERS,
  ...REMOTE_PERFORMERS,
];
