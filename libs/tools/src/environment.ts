/** A setting needs an environment variable that this process does not have. */
export class MissingVariable extends Error {
  constructor(readonly variable: string) {
    super(`handback.yaml needs the environment variable ${variable}, which is not set.`);
  }
}

/** A copy of a settings value in which every `${NAME}`, at any depth, is read from the environment. */
export function fromEnvironment<T>(setting: T, environment: NodeJS.ProcessEnv = process.env): T {
  const resolved = (part: unknown): unknown => {
    if (typeof part === 'string')
      return part.replace(/\$\{([A-Za-z_]\w*)\}/g, (_, name: string) => {
        // An empty secret would sign and authenticate with nothing.
        const value = environment[name];
        if (typeof value !== 'string' || !value) throw new MissingVariable(name);
        return value;
      });
    if (Array.isArray(part)) return part.map(resolved);
    if (typeof part !== 'object' || part === null) return part;
    return Object.fromEntries(Object.entries(part).map(([key, member]) => [key, resolved(member)]));
  };
  return resolved(setting) as T;
}
