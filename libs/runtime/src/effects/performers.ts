import { delegatePerformer } from '../delegates/performer';
import { MEMORY_PERFORMERS } from '../memory/performers';
import { REMOTE_PERFORMERS } from '../remote/performers';
import { MODEL_PERFORMERS } from './models';
import type { Performer } from './perform';
import { TOOL_PERFORMERS } from './tools';

/** One for each kind of effect that the engine can ask for. */
export const PERFORMERS: Performer[] = [
  delegatePerformer,
  ...MODEL_PERFORMERS,
  ...MEMORY_PERFORMERS,
  ...TOOL_PERFORMERS,
  ...REMOTE_PERFORMERS,
];
