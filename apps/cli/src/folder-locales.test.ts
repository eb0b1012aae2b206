import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readProject } from './folder';

it("makes a folder's locale files part of its sources", () => {
  const dir = mkdtempSync(join(tmpdir(), 'handback-'));
  mkdirSync(join(dir, 'locales/de'), { recursive: true });
  writeFileSync(join(dir, 'locales/de/_shared.json'), '{}');
  const { sources } = readProject(dir);
  rmSync(dir, { recursive: true });
  expect(sources).toEqual({ 'locales/de/_shared.json': '{}' });
});
