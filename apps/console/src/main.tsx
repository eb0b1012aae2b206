import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './shell/app';
import { takeKeyFromLink } from './shell/saved';
import './styles/base.css';
import './styles/shell.css';
import './styles/conversation.css';
import './styles/work.css';
import './styles/dashboard.css';

takeKeyFromLink();
addEventListener('hashchange', takeKeyFromLink);

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
