export interface Token {
  kind: 'number' | 'string' | 'word' | 'symbol' | 'end';
  text: string;
  offset: number;
}

export class ExpressionSyntaxError extends Error {
  constructor(
    message: string,
    readonly offset: number,
    readonly hint?: string,
  ) {
    super(message);
  }
}

const MAX_LENGTH = 65_536;
const MAX_TOKENS = 4096;

const TOKEN =
  /\s+|\/\/.*|(\d+(?:\.\d+)?)|"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|(“[^”]*”|„[^“]*“|‘(?:[^’]|’(?=\p{L}))*’)|([\p{L}_@][\p{L}\p{M}\p{N}_]*)|([=!]==|[=!<>]=|&&|\|\||[-+*/%<>!?:.,()[\]{}])/uy;

/** After `matches`, a pattern may be written `/re/` or `/re/i`. */
const SLASHED = /\/((?:[^/\\]|\\.)+)\/([ims]*)/y;

const SLIPS: Record<string, string | undefined> = {
  '=': 'Compare with ==.',
  '&': 'Write AND.',
  '|': 'Write OR.',
  '"': 'Close the quote.',
  "'": 'Close the quote.',
};

const unescape = (text: string): string =>
  text.replace(/\\(["'\\n])/g, (_, char: string) => (char === 'n' ? '\n' : char));

export function tokenize(source: string): Token[] {
  if (source.length > MAX_LENGTH)
    throw new ExpressionSyntaxError(`it is longer than ${MAX_LENGTH} characters`, 0);
  const tokens: Token[] = [];
  for (let offset = 0; offset < source.length; offset = TOKEN.lastIndex) {
    TOKEN.lastIndex = SLASHED.lastIndex = offset;
    const slashed =
      source[offset] === '/' && /^matches$/i.test(tokens.at(-1)?.text ?? '') && SLASHED.exec(source);
    if (slashed) {
      tokens.push({ kind: 'string', text: `${slashed[2] && `(?${slashed[2]})`}${slashed[1]}`, offset });
      TOKEN.lastIndex = SLASHED.lastIndex;
      continue;
    }
    const match = TOKEN.exec(source);
    const char = String.fromCodePoint(source.codePointAt(offset) ?? 0);
    if (!match) throw new ExpressionSyntaxError(`${char} is unexpected`, offset, SLIPS[char]);
    const [, number, double, single, curly, word, symbol] = match;
    const string = double ?? single ?? curly?.slice(1, -1);
    if (number !== undefined) tokens.push({ kind: 'number', text: number, offset });
    else if (string !== undefined) tokens.push({ kind: 'string', text: unescape(string), offset });
    else if (word !== undefined) tokens.push({ kind: 'word', text: word, offset });
    else if (symbol?.length === 3)
      throw new ExpressionSyntaxError(`${symbol} is not an operator`, offset, `Write ${symbol.slice(0, 2)}.`);
    else if (symbol !== undefined) tokens.push({ kind: 'symbol', text: symbol, offset });
    if (tokens.length > MAX_TOKENS)
      throw new ExpressionSyntaxError(`it has more than ${MAX_TOKENS} parts`, 0);
  }
  return tokens;
}
