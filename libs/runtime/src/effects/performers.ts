import { understandEffect } from '@handback/engine';
import { understandByWords } from '@handback/understanding';
import { delegatePerformer } from '../delegates/performer';
import { MEMORY_PERFORMERS } from '../memory/performers';
import { performer, type Performer } from './perform';
import { TOOL_PERFORMERS } from './tools';

/** One for each kind of effect that the engine can ask for. */
export const PERFORMERS: Performer[] = [
  delegatePerformer,
  performer(understandEffect, (question, step) => step.read(() => understandByWords(question))),
  ...MEMORY_PERFORMERS,
  ...TOOL_PERFORMERS,
];
