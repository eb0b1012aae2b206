import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Stands between one process and one private server, on loopback. */
export class Proxy {
  url = '';
  private muted = false;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: '127.0.0.1', port: Number(new URL(this.target).port), noDelay: true });
    client.pipe(upstream);
    upstream.on('data', (chunk: Buffer) => this.muted || client.write(chunk));
    for (const socket of [client, upstream]) {
      this.sockets.add(socket);
      socket
        .on('error', () => undefined)
        .on('close', () => {
          this.sockets.delete(socket);
          client.destroy();
          upstream.destroy();
        });
    }
  });

  constructor(private readonly target: string) {}

  async start(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `${new URL(this.target).protocol}//127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** The worst kind of cut: for `ms` requests still arrive and their answers are lost. Then every connection breaks. */
  async cut(ms: number): Promise<void> {
    this.muted = true;
    await sleep(ms);
    this.breakAll();
    this.muted = false;
  }

  private breakAll(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  stop(): void {
    this.server.close();
    this.breakAll();
  }
}
