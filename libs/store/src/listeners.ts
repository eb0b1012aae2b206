export type Listener = (message: string) => void;

/** The listeners of this process, by channel. */
export class Listeners {
  private readonly channels = new Map<string, Set<Listener>>();

  add(channel: string, listener: Listener): void {
    this.channels.set(channel, (this.channels.get(channel) ?? new Set<Listener>()).add(listener));
  }

  /** Gives true when that was the channel's last listener. */
  remove(channel: string, listener: Listener): boolean {
    const listeners = this.channels.get(channel);
    listeners?.delete(listener);
    return listeners?.size === 0 && this.channels.delete(channel);
  }

  has(channel: string): boolean {
    return this.channels.has(channel);
  }

  tell(channel: string, message: string): void {
    for (const listener of this.channels.get(channel) ?? []) listener(message);
  }
}
