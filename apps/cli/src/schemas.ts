import { ScenarioFile, Settings } from '@handback/contracts';
import { z } from 'zod';

const SCHEMAS = { settings: Settings, tests: ScenarioFile };

/** The JSON Schemas of the files that an author writes, by file name. Editors know draft 7 best. */
export const schemaFiles = (): Record<string, string> =>
  Object.fromEntries(
    Object.entries(SCHEMAS).map(([name, schema]) => {
      const json = z.toJSONSchema(schema, { io: 'input', target: 'draft-7', reused: 'ref' });
      return [`${name}.schema.json`, `${JSON.stringify(json, null, 2)}\n`];
    }),
  );
