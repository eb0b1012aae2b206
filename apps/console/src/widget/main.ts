import { mount, WORDS, type Words } from './view';

const { src, dataset } = document.currentScript as HTMLScriptElement;
const { project: projectId, tokenUrl, customer, locale, remember } = dataset;

if (!projectId) throw new Error("Handback: the widget's script tag needs data-project.");
if (tokenUrl && !customer)
  throw new Error(
    'Handback: data-token-url needs data-customer, so that the next person to sign in starts afresh.',
  );

const words = Object.fromEntries(
  Object.entries(WORDS).map(([name, text]) => [name, dataset[name] ?? text]),
) as Words;
const storage = remember === undefined ? sessionStorage : localStorage;
const start = (): void =>
  mount({ url: new URL('.', src).href, projectId, tokenUrl, customer, locale, storage }, words);

if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', start);
else start();
