import { z } from 'zod';

const accepts =
  (use: (text: string) => unknown) =>
  (text: string): boolean => {
    try {
      use(text);
      return true;
    } catch {
      return false;
    }
  };

// Ids become parts of store keys and URLs, so they hold none of the separators used there.
export const ProjectId = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,63}$/u,
    'expected up to 64 letters, digits, dots, dashes and underscores',
  );
export const SessionId = z.string().regex(/^[\w-]{1,64}$/, 'expected a session id');

export const Locale = z
  .string()
  .max(35)
  .refine(accepts(Intl.getCanonicalLocales), 'expected a language tag, such as en-US');
export const TimeZone = z.string().refine(
  accepts((timeZone) => new Intl.DateTimeFormat('en', { timeZone })),
  'expected a time zone, such as Europe/Berlin',
);

/** A person's name, a queue or a decision. */
export const ShortText = z.string().trim().min(1).max(200);
