import type { AddressInfo } from 'node:net';
import { Runtime } from '@handback/runtime';
import { Module, type LoggerService, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { AccessGuard } from './access';
import { RefusalFilter, validationPipe } from './errors';
import { HealthController } from './health.controller';
import { OpenApiController } from './openapi/openapi.controller';
import { BusTransport } from './transport';

const MAX_BODY_BYTES = 1024 * 1024;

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

@Module({ controllers: [HealthController, OpenApiController] })
class ServiceModule {}

const nestLogger = ({ log }: Runtime): LoggerService => ({
  log: () => undefined,
  warn: (message: unknown) => log.warn({}, String(message)),
  error: (message: unknown) => log.error({}, String(message)),
});

export async function startService({ runtime, modules, host, port }: ServiceOptions): Promise<Service> {
  const root = {
    module: ServiceModule,
    global: true,
    imports: modules,
    providers: [{ provide: Runtime, useValue: runtime }],
    exports: [Runtime],
  };
  const adapter = new FastifyAdapter({ bodyLimit: MAX_BODY_BYTES });
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, {
    logger: nestLogger(runtime),
    abortOnError: false,
    // A desk signs the bytes that it sends.
    rawBody: true,
  });
  app
    .useGlobalGuards(new AccessGuard(runtime))
    .useGlobalPipes(validationPipe)
    .useGlobalFilters(new RefusalFilter(runtime));
  app.connectMicroservice({ strategy: new BusTransport(runtime.bus) });
  await app.startAllMicroservices();
  const server = await app.listen(port, host);
  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      await app.close();
      await runtime.close();
    },
  };
}
