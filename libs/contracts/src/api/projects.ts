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
