import { fileURLToPath } from 'node:url';
import files from '@fastify/static';
import { Does, Open, Param } from '@handback/service';
import { Controller, Get, Inject, Res, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { z } from 'zod';

// This file is built to dist/chunks/.
const ROOT = fileURLToPath(new URL('../console', import.meta.url));

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

const HEADERS = {
  'content-security-policy': POLICY,
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
};

const STATIC = 'It is a static file, the same for every installation.';

@Controller()
export class ConsoleController implements OnModuleInit {
  constructor(@Inject(HttpAdapterHost) private readonly host: HttpAdapterHost) {}

  onModuleInit(): void {
    const server = this.host.httpAdapter.getInstance<FastifyInstance>();
    void server.register(files, { root: ROOT, serve: false, suppressWarning: true });
  }

  @Get()
  @Open(STATIC)
  @Does('Gives the console', 'text/html')
  page(@Res() reply: FastifyReply): void {
    void reply.headers(HEADERS).sendFile('index.html');
  }

  /** Each name holds a hash of the content. */
  @Get('assets/:file')
  @Open(STATIC)
  @Does("Gives one of the console's scripts, styles or images", '*/*')
  asset(@Param('file', z.string().regex(/^\w[\w.-]*$/)) file: string, @Res() reply: FastifyReply): void {
    void reply.headers(HEADERS).sendFile(`assets/${file}`, { immutable: true, maxAge: '1y' });
  }

  @Get('widget.js')
  @Open(STATIC)
  @Does('Gives the chat widget', 'text/javascript')
  widget(@Res() reply: FastifyReply): void {
    const headers = {
      ...HEADERS,
      'access-control-allow-origin': '*',
      'cross-origin-resource-policy': 'cross-origin',
    };
    void reply.headers(headers).sendFile('widget.js', { maxAge: '5m' });
  }
}
