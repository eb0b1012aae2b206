import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ProjectId } from '@handback/contracts';
import { schemaFiles } from '../schemas';
import { STARTER } from '../starter';
import { UsageError } from '../usage-error';

function write(dir: string, files: Record<string, string>): void {
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), text);
  }
}

export function init(dir: string, { schemas }: { schemas?: boolean }): void {
  if (!schemas) {
    const taken = ['agents', 'handback.yaml', 'tests/booking.yaml'].find((path) =>
      existsSync(join(dir, path)),
    );
    if (taken) throw new UsageError(`${join(dir, taken)} already exists. Name a new folder.`);
    const files = { ...STARTER };
    if (existsSync(join(dir, '.gitignore'))) delete files['.gitignore'];
    if (!ProjectId.safeParse(basename(resolve(dir)).normalize()).success)
      files['handback.yaml'] = files['handback.yaml']?.replace('entry:', 'id: reception\nentry:') as string;
    write(dir, files);
  }
  write(join(dir, 'schemas'), schemaFiles());
  const typed = /^[\w./-]+$/.test(dir) ? dir : `"${dir}"`;
  console.log(
    schemas
      ? `Wrote the schemas to ${join(dir, 'schemas')}.`
      : `Made a project in ${dir}. Try it:\n\n  handback test ${typed}\n  handback chat ${typed}\n  handback serve ${typed} --watch`,
  );
}
