import type { Handback, Me, Scope } from '@handback/client';
import { useEffect, type ReactNode } from 'react';
import logo from '../logo.svg';
import { Field, Select } from '../ui/forms';
import { Empty } from '../ui/states';
import { useLive } from './live';
import { PAGES, type Page } from './pages';
import { hrefOf, useRoute } from './route';
import { save, useSaved } from './saved';
import { useWorkspace, WorkspaceContext, type PageName, type Workspace } from './workspace';

function Navigation({ pages, current }: { pages: Page[]; current: Page }): ReactNode {
  const { project, may, link } = useWorkspace();
  const { data: counts } = useLive<Partial<Record<PageName, number>>>(
    may('task:read') && ['counts'],
    async () => {
      const [open, waiting] = await Promise.all([
        project.tasks({ status: 'open', limit: 1 }),
        project.transfers({ status: 'waiting', limit: 1 }),
      ]);
      return { inbox: open.total, desk: waiting.total };
    },
    // The title of a tab in the background tells of new work.
    { refreshWhenHidden: true },
  );
  const count = counts?.[current.name];
  useEffect(() => {
    document.title = `${count ? `(${count}) ` : ''}${current.title} · ${project.id} · Handback`;
  }, [count, current.title, project.id]);

  return (
    <nav aria-label="Pages">
      {pages.map(({ name, title, icon }) => (
        <a key={name} href={link(name)} aria-current={name === current.name && 'page'}>
          <svg viewBox="0 0 24 24" aria-hidden>
            <path d={icon} />
          </svg>
          {title}
          {Boolean(counts?.[name]) && <span className="count">{counts?.[name]}</span>}
        </a>
      ))}
    </nav>
  );
}

function Account({ keyName, person }: { keyName: string; person: string }): ReactNode {
  const [name, theme] = [useSaved('person'), useSaved('theme')];
  const signOut = (): void => {
    // The playground's sessions and any drafts go too.
    sessionStorage.clear();
    save('person');
    save('key');
    location.reload();
  };
  return (
    <div className="account">
      <button className="quiet" popoverTarget="account" aria-label={`Account: ${person}`}>
        <span className="avatar">{[...person][0]}</span>
        <span className="clip">{person}</span>
      </button>
      <div id="account" className="card stack" popover="auto">
        <Field label="Your name, as customers see it">
          <input
            value={name ?? ''}
            placeholder={keyName}
            maxLength={200}
            onChange={({ target }) => save('person', target.value, { lasting: true })}
          />
        </Field>
        <Select
          label="Theme"
          any="Follow the system"
          value={theme}
          options={['light', 'dark']}
          onChange={(value) => save('theme', value, { lasting: true })}
        />
        <p className="muted">Signed in with the key “{keyName}”.</p>
        <button onClick={signOut}>Sign out</button>
      </div>
    </div>
  );
}

export function Shell({ client, me: { key, projects } }: { client: Handback; me: Me }): ReactNode {
  const route = useRoute();
  const [lastProject, person] = [useSaved('project'), useSaved('person')?.trim() || key.name];
  const may = (...scopes: Scope[]): boolean => scopes.every((scope) => key.scopes.includes(scope));
  const pages = PAGES.filter(({ needs }) => may(...needs));
  const page = pages.find(({ name }) => name === route.page) ?? pages[0];
  const projectId = [route.projectId, lastProject, projects[0]].find((id) => id && projects.includes(id));
  const isAsked = page?.name === route.page && projectId === route.projectId;
  const { item, filters = {} } = isAsked ? route : {};
  // With no project in its address, this tab would follow the choice made in another.
  useEffect(() => {
    if (projectId && !route.projectId) location.replace(hrefOf({ projectId, page: page?.name }));
  });

  const workspace: Workspace = {
    project: client.project(projectId ?? ''),
    person,
    may,
    item,
    filters,
    link: (to, toItem, toFilters) =>
      pages.some(({ name }) => name === to)
        ? hrefOf({ projectId, page: to, item: toItem, filters: toFilters })
        : undefined,
    filter: (changes) =>
      location.replace(
        hrefOf({ projectId, page: page?.name, item, filters: { ...filters, page: undefined, ...changes } }),
      ),
  };
  const choose = (id?: string): void => {
    save('project', id, { lasting: true });
    location.assign(hrefOf({ projectId: id, page: page?.name }));
  };

  return (
    <WorkspaceContext value={workspace}>
      <div className="shell">
        <header className="side">
          <div className="brand">
            <img src={logo} alt="" /> <span>Handback</span>
          </div>
          {projectId && <Select label="Project" value={projectId} options={projects} onChange={choose} />}
          {page && projectId && <Navigation pages={pages} current={page} />}
          <Account keyName={key.name} person={person} />
        </header>
        <main key={projectId}>
          {!projectId ? (
            <Empty title="No projects">This key covers no project that has been deployed.</Empty>
          ) : page ? (
            <page.View />
          ) : (
            <Empty title="Nothing to show">The console needs session:read, task:read or sla:read.</Empty>
          )}
        </main>
      </div>
    </WorkspaceContext>
  );
}
