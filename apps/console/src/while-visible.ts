/** Runs `task` whenever the tab is on show, since a browser allows a host six streams across all its tabs. */
export function whileVisible(task: (signal: AbortSignal) => unknown): () => void {
  let running: AbortController | undefined;
  const restart = (): void => {
    running?.abort();
    running = new AbortController();
    if (!document.hidden) task(running.signal);
  };
  document.addEventListener('visibilitychange', restart);
  restart();
  return () => {
    document.removeEventListener('visibilitychange', restart);
    running?.abort();
  };
}
