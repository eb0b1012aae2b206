/** Each opening quote's closer. Word processors and phones put in the curly ones. */
const QUOTES: Record<string, string | undefined> = { '"': '"', "'": "'", '“': '”', '„': '“', '‘': '’' };

export const opensQuote = (text: string): boolean => QUOTES[text.charAt(0)] !== undefined;

/** Calls `visit` for each character outside quotes, with its bracket depth, until it returns true. */
function scan(text: string, visit: (at: number, depth: number) => boolean): void {
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    // An apostrophe or inch mark after a letter or digit opens nothing.
    const closer = /[\p{L}\p{N}]/u.test(text.charAt(at - 1)) ? undefined : QUOTES[char];
    if (closer) {
      at = closingQuote(text, at, closer);
      if (at < 0) return;
      continue;
    }
    if (')]}'.includes(char)) depth--;
    if (visit(at, depth)) return;
    if ('([{'.includes(char)) depth++;
  }
}

function closingQuote(text: string, start: number, closer: string): number {
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === '\\') at++;
    // ’ before a letter is an apostrophe.
    else if (text[at] === closer && !(closer === '’' && /\p{L}/u.test(text.charAt(at + 1)))) return at;
  }
  return -1;
}

export function withoutComment(line: string, marker = '#'): string {
  if (!line.includes(marker)) return line;
  let end = line.length;
  scan(line, (at) => {
    if (!line.startsWith(marker, at) || (at > 0 && !/\s/.test(line.charAt(at - 1)))) return false;
    end = at;
    return true;
  });
  return line.slice(0, end).trimEnd();
}

/** Splits at each `separator` that is outside quotes and brackets. */
export function splitOutside(text: string, separator: string): string[] {
  const parts: string[] = [];
  let start = 0;
  scan(text, (at, depth) => {
    if (depth === 0 && at >= start && text.startsWith(separator, at)) {
      parts.push(text.slice(start, at));
      start = at + separator.length;
    }
    return false;
  });
  return [...parts, text.slice(start)].map((part) => part.trim());
}

/** Whether one pair of quotes spans the whole text. */
export function isQuoted(text: string): boolean {
  const closer = QUOTES[text.charAt(0)];
  return closer !== undefined && closingQuote(text, 0, closer) === text.length - 1;
}

export function hasOpenQuote(text: string): boolean {
  return text.startsWith('"') && closingQuote(text, 0, '"') < 0;
}

/** Drops surrounding quotes and decodes `\"` and `\n`. Other backslashes are content. */
export function unquote(text: string): string {
  if (!isQuoted(text)) return text;
  return text.slice(1, -1).replace(/\\(["n])/g, (_, char: string) => (char === 'n' ? '\n' : char));
}
