import type { Message } from '@handback/client';
import { textOf } from '../heard';
import { Chat, type ChatOptions } from './chat';
import css from './widget.css?inline';

export const WORDS = {
  title: 'Chat with us',
  close: 'Close',
  placeholder: 'Write a message',
  send: 'Send',
  you: 'You',
  assistant: 'Assistant',
  person: 'Support',
  unread: 'New message',
  offline: 'The connection is lost. Trying again…',
  ended: 'This conversation has ended.',
  restart: 'Start a new conversation',
  unavailable: 'The chat is not available just now.',
  unsent: 'That message could not be sent.',
};
export type Words = typeof WORDS;

/** Children that are strings become text nodes, so nothing is ever parsed as markup. */
function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const bubble = (kind: string, author: string, text: string): HTMLElement =>
  element(
    'div',
    { className: `message ${kind}` },
    element('small', {}, author),
    element('p', { dir: 'auto' }, text),
  );

export function mount(options: ChatOptions, words: Words): void {
  const said = element('div', { role: 'log' });
  const passing = element('div', {});
  const scroller = element('div', { className: 'messages', tabIndex: 0 }, said, passing);
  const status = element('p', { role: 'status' });
  const input = element('textarea', {
    rows: 1,
    maxLength: 16_000,
    dir: 'auto',
    placeholder: words.placeholder,
    ariaLabel: words.placeholder,
  });
  const form = element('form', {}, input, element('button', {}, words.send));
  const restart = element('button', { className: 'restart' }, words.restart);
  const close = element('button', { className: 'close', ariaLabel: words.close }, '×');
  const header = element('header', {}, element('b', {}, words.title), close);
  const panel = element(
    'section',
    { role: 'dialog', ariaLabel: words.title },
    header,
    scroller,
    status,
    form,
    restart,
  );
  const launcher = element('button', { className: 'launcher' });

  const authorOf = ({ role, name }: Message): string =>
    role === 'user' ? words.you : role === 'human' ? (name ?? words.person) : words.assistant;
  const loadedAt = Date.now();
  let hasUnread = false;

  function render(): void {
    const { heard, outbox, trouble, isOpen } = chat;
    const wasAtEnd = panel.hidden || scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
    if (heard.messages.length < said.childElementCount) said.replaceChildren();
    // Only what is new is added, so that a screen reader reads it once.
    const added = heard.messages.slice(said.childElementCount);
    said.append(...added.map((message) => bubble(message.role, authorOf(message), textOf(message))));
    passing.replaceChildren(
      ...outbox.filter(({ echoed }) => !echoed).map(({ text }) => bubble('user pending', words.you, text)),
      ...(heard.draft ? [bubble('assistant', words.assistant, heard.draft)] : []),
    );
    const note =
      (heard.ended && words.ended) ||
      (trouble && { start: words.unavailable, send: words.unsent }[trouble]) ||
      (heard.online === false ? words.offline : '');
    if (status.textContent !== note) status.textContent = note;
    hasUnread = !isOpen && (hasUnread || added.some(({ timestamp }) => Date.parse(timestamp) > loadedAt));
    launcher.textContent = hasUnread ? words.unread : words.title;
    [panel.hidden, launcher.hidden] = [!isOpen, isOpen];
    [form.hidden, restart.hidden] = [heard.ended, !heard.ended];
    if (wasAtEnd) scroller.scrollTop = scroller.scrollHeight;
  }

  const chat = new Chat(
    options,
    render,
    (text) => (input.value = [text, input.value].filter(Boolean).join('\n')),
  );
  const show = (isOpen: boolean): void => {
    chat.show(isOpen);
    (isOpen ? (form.hidden ? restart : input) : launcher).focus();
  };
  launcher.onclick = () => show(true);
  close.onclick = () => show(false);
  restart.onclick = () => {
    chat.startAfresh();
    input.focus();
  };
  // To the site's shortcuts the widget is not a text field, so they would act on what is typed in it.
  panel.onkeydown =
    panel.onkeyup =
    panel.onkeypress =
      (event) => {
        event.stopPropagation();
        if (event.type === 'keydown' && event.key === 'Escape' && !event.isComposing) show(false);
      };
  input.onkeydown = (event) => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) void chat.send(input.value);
    input.value = '';
  };

  const host = document.createElement('handback-chat');
  const root = host.attachShadow({ mode: 'open' });
  // A constructed sheet needs no exception in the site's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [sheet];
  root.append(launcher, panel);
  document.body.append(host);
  chat.resume();
  render();
}
