import { z } from 'zod';

/** One item or a list of them, read as a list. A union, unlike preprocessing, shows in the JSON Schema. */
export const oneOrMore = <T extends z.ZodType>(
  item: T,
): z.ZodType<z.output<T>[], z.input<T> | z.input<T>[]> =>
  z.union([item, z.array(item).min(1)]).transform((given) => [given].flat()) as never;
