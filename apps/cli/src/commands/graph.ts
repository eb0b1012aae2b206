import { graphOf } from '@handback/language';
import { loadProject } from '../folder';
import { mermaidOf } from '../mermaid';

export function graph(dir: string, { json }: { json?: boolean }): void {
  const drawn = graphOf(loadProject(dir).program);
  console.log(json ? JSON.stringify(drawn, undefined, 2) : mermaidOf(drawn));
}
