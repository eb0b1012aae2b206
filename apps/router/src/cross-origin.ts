import cors, { type FastifyCorsOptions } from '@fastify/cors';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';

/** What a customer's browser calls. */
const CUSTOMER_ROUTES =
  /^\/api\/(v1\/chat\/(agent|stream)|projects\/[^/]+\/(widget\/sessions|sessions\/[^/]+\/(messages|events|desk\/survey)))(\?|$)/;

// No cookie counts for anything here, so another site can do only what the token that it holds allows.
const ALLOWED: FastifyCorsOptions = {
  origin: '*',
  methods: 'GET,POST',
  allowedHeaders: 'authorization,x-sdk-token,content-type,idempotency-key,last-event-id',
  maxAge: 7200,
};
const REFUSED: FastifyCorsOptions = { origin: false };

/** Lets pages on other origins call the customer's routes, and no others. */
@Injectable()
export class CrossOrigin implements OnModuleInit {
  constructor(@Inject(HttpAdapterHost) private readonly host: HttpAdapterHost) {}

  onModuleInit(): void {
    void this.host.httpAdapter.getInstance<FastifyInstance>().register(cors, {
      delegator: ({ headers, url }: FastifyRequest, done) =>
        done(null, headers.origin && CUSTOMER_ROUTES.test(url) ? ALLOWED : REFUSED),
    });
  }
}
