import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export interface Certificates {
  ca: string;
  cert: string;
  key: string;
}

/** Makes a private authority, and its certificate for the name `localhost`. Gives the files' paths. */
export function makeCertificates(dir: string): Certificates {
  const request = (args: string): unknown =>
    execFileSync('openssl', `req -x509 -newkey rsa:2048 -nodes -days 2 ${args}`.split(' '), {
      cwd: dir,
      stdio: 'pipe',
    });
  request('-subj /CN=tests -keyout ca.key -out ca.pem');
  request(
    '-subj /CN=localhost -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE',
  );
  return { ca: join(dir, 'ca.pem'), cert: join(dir, 'server.pem'), key: join(dir, 'server.key') };
}
