import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, onRequestHookHandler } from 'fastify';

/** What a customer's browser calls. */
const CUSTOMER_ROUTES =
  /^\/api\/(v1\/chat\/(agent|stream)|projects\/[^/]+\/(widget\/sessions|sessions\/[^/]+\/(messages|events|desk\/survey)))(\?|$)/;

const PREFLIGHT = {
  'access-control-allow-methods': 'GET,POST',
  'access-control-allow-headers': 'authorization,x-sdk-token,content-type,idempotency-key,last-event-id',
  'access-control-max-age': 7200,
};

const allowOtherOrigins: onRequestHookHandler = ({ headers, url, method }, reply, done) => {
  if (!headers.origin || !CUSTOMER_ROUTES.test(url)) return done();
  // No cookie counts for anything here, so another site can do only what the token that it holds allows.
  reply.headers({ 'access-control-allow-origin': '*', vary: 'Origin' });
  if (method === 'OPTIONS') void reply.status(204).headers(PREFLIGHT).send();
  else done();
};

/** Lets pages on other origins call the customer's routes, and no others. */
@Injectable()
export class CrossOrigin implements OnModuleInit {
  constructor(@Inject(HttpAdapterHost) private readonly host: HttpAdapterHost) {}

  onModuleInit(): void {
    this.host.httpAdapter.getInstance<FastifyInstance>().addHook('onRequest', allowOtherOrigins);
  }
}
