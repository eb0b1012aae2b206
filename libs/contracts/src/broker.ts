import { z } from 'zod';

/** Calls a service to runs that have work. It carries no state, so losing or repeating one is harmless. */
export const RunsDue = z.object({ runIds: z.array(z.string().max(512)).max(1000) });
export type RunsDue = z.infer<typeof RunsDue>;
