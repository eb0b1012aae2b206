import { once } from 'node:events';
import { createServer } from 'node:net';
import { gzipSync } from 'node:zlib';
import { eventually, RecordingServer } from '@handback/testing';
import { callableUrl, guardedLookup, isLinkLocal, isSameHost, Refused } from './addresses';
import { fromEnvironment } from './environment';
import { guardedFetch, send } from './outbound';

// These judge text. Nothing in this block opens a connection.
describe('addresses', () => {
  it.each([
    '169.254.0.1',
    '169.254.255.255',
    'fe80::1',
    '[febf::1]',
    '::ffff:169.254.0.1',
    '::ffff:a9fe:1',
    '64:ff9b::a9fe:1',
  ])('counts %s as link-local', (address) => expect(isLinkLocal(address)).toBe(true));

  it.each(['127.0.0.1', '10.0.0.5', '192.168.1.1', '::1', '169.253.0.1', 'orders.example'])(
    'allows %s, since back ends live on private hosts too',
    (address) => expect(isLinkLocal(address)).toBe(false),
  );

  it.each([
    'http://169.254.0.1/',
    'http://2851995649/',
    'http://0xa9.0xfe.0.1/',
    'http://[fe80::1]/',
    'file:///notes',
    '/relative',
  ])('refuses the URL %s', (url) => expect(() => callableUrl(url)).toThrow(Refused));

  it('refuses a name when any address that it resolves to is link-local', () => {
    const errorFor = (...addresses) => {
      const callback = jest.fn();
      guardedLookup((_name, _options, done) =>
        done(
          null,
          addresses.map((address) => ({ address, family: 4 })),
        ),
      )('orders.example', { all: true }, callback);
      return callback.mock.calls[0][0];
    };
    expect(errorFor('10.0.0.5', '169.254.0.1')).toBeInstanceOf(Refused);
    expect(errorFor('10.0.0.5')).toBeNull();
  });

  it('counts a move to HTTPS as the same host, and a move from it as another', () => {
    const [plain, secure] = [new URL('http://a.example/'), new URL('https://a.example/')];
    expect([isSameHost(plain, secure), isSameHost(secure, plain)]).toEqual([true, false]);
  });
});

describe.each([
  [
    'send',
    async (url, { method, ...limits }: { method?: string } = {}) =>
      send({ url, method, timeout: 5000, ...limits }),
  ],
  [
    'guardedFetch',
    async (url, { method, ...limits }: { method?: string } = {}) => {
      const response = await guardedFetch(limits)(url, { method });
      return { status: response.status, text: await response.text() };
    },
  ],
])('%s', (_, request) => {
  const [server, other] = [new RecordingServer(), new RecordingServer()];

  it('follows a redirect on the same host', async () => {
    server.answer({ status: 302, headers: { location: '/moved' } }, { body: 'here' });
    expect(await request(server.url)).toMatchObject({ status: 200, text: 'here' });
  });

  it('does not follow a redirect to another host', async () => {
    server.answer({ status: 307, headers: { location: other.url } });
    await expect(request(server.url)).rejects.toThrow('another host');
    expect(other.requests).toEqual([]);
  });

  it('never turns a redirected write into a read that seems to succeed', async () => {
    server.answer({ status: 301, headers: { location: '/moved' } }, {});
    expect(await request(server.url, { method: 'POST' })).toMatchObject({ status: 301 });
  });

  it('gives up on a ring of redirects', async () => {
    server.answer({ status: 302, headers: { location: '/' } });
    await expect(request(server.url)).rejects.toThrow('more than 5 redirects');
  });

  it('refuses a response over the cap', async () => {
    server.answer({ body: 'x'.repeat(101) });
    await expect(request(server.url, { maxBytes: 100 })).rejects.toThrow('larger than 100 bytes');
  });

  it('offers only HTTP/1.1, where an answer that breaks off is an error', async () => {
    let hello;
    await using listener = createServer((socket) =>
      socket.once('data', (bytes) => {
        hello = bytes.toString('latin1');
        socket.destroy();
      }),
    );
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    await expect(request(`https://127.0.0.1:${listener.address().port}`)).rejects.toThrow();
    // The list of protocols in a TLS greeting: 9 bytes, with one name of 8.
    expect(hello).toContain('\x00\x09\x08http/1.1');
  });

  it('times out', async () => {
    server.answer('hang');
    await expect(request(server.url, { timeout: 30 })).rejects.toMatchObject({ name: 'TimeoutError' });
  });
});

describe('a compressed response', () => {
  const server = new RecordingServer();

  it('is capped by its size once unpacked', async () => {
    server.answer('hang');
    const fetched = guardedFetch({ maxBytes: 1000 })(server.url);
    const { response } = await eventually(() => server.requests[0]);
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('x'.repeat(10_000)));
    await expect((await fetched).text()).rejects.toThrow('larger than 1000 bytes');
  });
});

describe('settings', () => {
  it('read the environment at any depth, and once', () =>
    expect(fromEnvironment({ list: ['a ${A}'], count: 1 }, { A: '${B}' })).toEqual({
      list: ['a ${B}'],
      count: 1,
    }));

  it('name a variable that is missing or empty', () =>
    expect(() => fromEnvironment('${KEY}', { KEY: '' })).toThrow('variable KEY, which is not set'));
});
