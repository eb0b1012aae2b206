import { hasDigit, trimMarks } from '../message';

/** The runs of a text that look like a code, such as "A-77", "SW1A 1AA" or "AB 123456". */
export function codesIn(text: string): string[] {
  const codes: string[] = [];
  let [open, prefix] = [false, ''];
  for (const part of text.split(/\s+/)) {
    const token = trimMarks(part).replace(/^[#(]+|\)$/g, '');
    const isCode = hasDigit(token) && !/^\p{Sc}/u.test(token);
    const isCapitals = /^[A-Z]{2,4}$/.test(token) && !/^(ID|IS|MY|NO|OR|AND|ITS|PIN|REF|THE|OK)$/.test(token);
    if (open && (isCode || (isCapitals && token.length === 2))) codes.push(`${codes.pop()} ${token}`);
    else if (isCode) codes.push(prefix + token);
    const runsOn = part.endsWith(token);
    open = isCode && runsOn;
    prefix = isCapitals && runsOn ? `${token} ` : '';
  }
  return codes;
}
