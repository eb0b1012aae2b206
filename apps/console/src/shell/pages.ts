import type { Scope } from '@handback/client';
import type { ComponentType } from 'react';
import { Dashboard } from '../pages/dashboard/dashboard';
import { Desk } from '../pages/desk/desk';
import { Inbox } from '../pages/inbox/inbox';
import { Playground } from '../pages/playground';
import { Sessions } from '../pages/sessions';
import type { PageName } from './workspace';

export interface Page {
  name: PageName;
  title: string;
  needs: Scope[];
  /** An SVG path, 24 units square. */
  icon: string;
  View: ComponentType;
}

export const PAGES: Page[] = [
  {
    name: 'playground',
    title: 'Playground',
    needs: ['session:execute', 'session:read'],
    icon: 'M7 4.5v15l12-7.5z',
    View: Playground,
  },
  {
    name: 'sessions',
    title: 'Sessions',
    needs: ['session:read'],
    icon: 'M4 6h16M4 12h16M4 18h10',
    View: Sessions,
  },
  {
    name: 'inbox',
    title: 'Inbox',
    needs: ['task:read'],
    icon: 'M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5',
    View: Inbox,
  },
  {
    name: 'desk',
    title: 'Live desk',
    needs: ['desk:write', 'task:read', 'session:read'],
    icon: 'M4 5h16v11h-9l-4 4v-4H4z',
    View: Desk,
  },
  { name: 'sla', title: 'SLA', needs: ['sla:read'], icon: 'M5 20v-8M12 20V4M19 20V9', View: Dashboard },
];
