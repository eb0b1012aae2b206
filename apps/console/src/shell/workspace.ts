import type { ProjectClient, Scope } from '@handback/client';
import { createContext, use } from 'react';
import type { Filters } from './route';

export type PageName = 'playground' | 'sessions' | 'inbox' | 'desk' | 'sla';

/** The project on show, and what the person may do in it. */
export interface Workspace {
  project: ProjectClient;
  /** As colleagues and customers see it. */
  person: string;
  may(...scopes: Scope[]): boolean;
  /** The address of a page of this project. Nothing when the key cannot open it. */
  link(page: PageName, item?: string, filters?: Filters): string | undefined;
  item?: string;
  filters: Filters;
  /** Changes some filters, and goes back to the first page of results. */
  filter(changes: Filters): void;
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export const useWorkspace = (): Workspace => use(WorkspaceContext) as Workspace;
