import { jsonLog } from './log';

function logged(fields, message = 'It failed') {
  let line = '';
  jsonLog('info', ['executor'], { write: (text) => (line = text) }).error(fields, message);
  return JSON.parse(line);
}

describe('the log', () => {
  it("names the session of any run that belongs to one, and of no user's memory", () => {
    expect(logged({ runId: 'shop:s-1/4.0' })).toMatchObject({
      level: 'error',
      projectId: 'shop',
      sessionId: 's-1',
    });
    expect(logged({ runId: 'shop:9f3a' })).not.toHaveProperty('sessionId');
  });

  it("keeps an error's kind and place, and drops the data that it carries or quotes", () => {
    let err;
    try {
      JSON.parse('my pin\n    at 4821');
    } catch (error) {
      // Jest's sandbox has its own Error.
      err = Object.assign(new SyntaxError(error.message), { command: { args: ['my pin'] } });
    }
    const line = logged({ err });
    expect(line.err).toMatchObject({
      type: 'SyntaxError',
      message: expect.stringContaining('Unexpected token'),
    });
    expect(line.err.stack[0]).toContain('log.test.ts');
    expect(JSON.stringify(line.err)).not.toMatch(/my pin|4821/);
  });

  it("drops a URL's password and path, and what another system answered", () => {
    const line = logged(
      { reason: 'POST https://hooks.example/T0/secret?key=1 was answered with 400\nbad text: my pin' },
      'amqp://user:p@ss@broker:5672/vhost is down\nmy pin',
    );
    expect(line).toMatchObject({
      reason: 'POST https://hooks.example was answered with 400',
      msg: 'amqp://broker:5672 is down',
    });
  });
});
