export interface Operation {
  method: string;
  path: string;
  summary?: string;
  security?: { key?: string[]; sessionToken?: [] }[];
  requestBody?: object;
}

/** Every operation in the description that the process at `url` gives of itself. */
export async function operationsAt(url: string): Promise<Operation[]> {
  const { paths } = (await (await fetch(`${url}/openapi.json`)).json()) as {
    paths: Record<string, Record<string, object>>;
  };
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path,
    })),
  );
}
