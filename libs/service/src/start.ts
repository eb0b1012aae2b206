import type { AddressInfo } from 'node:net';
import { MAX_USER_ID_LENGTH, MINUTE } from '@handback/contracts';
import { Runtime } from '@handback/runtime';
import { Module, type LoggerService, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance } from 'fastify';
import { AccessGuard } from './access';
import { RefusalFilter } from './errors';
import { HealthController } from './health.controller';
import { Limits, MAX_BODY_BYTES } from './limits';
import { Metrics } from './metrics/metrics';
import { MetricsController } from './metrics/metrics.controller';
import { OpenApiController } from './openapi/openapi.controller';
import { BusTransport } from './transport';

/** For a request to arrive whole. */
const REQUEST_TIMEOUT_MS = MINUTE;

/** Node's own 511 would reset connections when a crowd arrives at once. */
const BACKLOG = 4096;

export interface ServiceOptions {
  runtime: Runtime;
  /** One module for each service that this process hosts. */
  modules: Type[];
  host: string;
  port: number;
}

export interface Service {
  port: number;
  /** Answers the requests in hand and finishes the inputs in hand, then closes the runtime. */
  stop(): Promise<void>;
}

@Module({ controllers: [HealthController, MetricsController, OpenApiController] })
class ServiceModule {}

const nestLogger = ({ log }: Runtime): LoggerService => ({
  log: () => undefined,
  warn: (message: unknown) => log.warn({}, String(message)),
  error: (message: unknown) => log.error({}, String(message)),
});

export async function startService({ runtime, modules, host, port }: ServiceOptions): Promise<Service> {
  const limits = new Limits(runtime);
  const metrics = new Metrics(runtime);
  const root = {
    module: ServiceModule,
    global: true,
    imports: modules,
    providers: [
      { provide: Runtime, useValue: runtime },
      { provide: Limits, useValue: limits },
      { provide: Metrics, useValue: metrics },
    ],
    exports: [Runtime, Limits, Metrics],
  };
  const adapter = new FastifyAdapter({
    skipMiddie: true,
    trustProxy: runtime.environment.HANDBACK_TRUSTED_PROXIES,
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: MAX_USER_ID_LENGTH },
  });
  adapter.getInstance<FastifyInstance>().addHook('onRequest', limits.admitBody);
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, {
    logger: nestLogger(runtime),
    abortOnError: false,
    // A desk signs the bytes that it sends.
    rawBody: true,
  });
  app.useGlobalGuards(new AccessGuard(runtime, limits)).useGlobalFilters(new RefusalFilter(runtime, metrics));
  app.connectMicroservice({ strategy: new BusTransport(runtime.bus) });
  await app.startAllMicroservices();
  const server = await app.listen({ port, host, backlog: BACKLOG });
  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      await app.close();
      await runtime.close();
    },
  };
}
