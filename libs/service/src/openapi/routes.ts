import { RequestMethod, type Type } from '@nestjs/common';
import {
  HTTP_CODE_METADATA,
  METHOD_METADATA,
  PATH_METADATA,
  ROUTE_ARGS_METADATA,
} from '@nestjs/common/constants.js';
import { MetadataScanner } from '@nestjs/core';
import { z, type ZodType } from 'zod';
import { ACCESS, type Access } from '../access';
import type { Taken } from '../parameters';
import { DESCRIPTION, type Description } from './declarations';

/** All that a route's decorators declare. */
export interface Route extends Partial<Description> {
  group: string;
  name: string;
  method: string;
  /** With parameters in braces. */
  path: string;
  status: number;
  access?: Access;
  body?: ZodType;
  parameters: Record<'path' | 'query' | 'header', z.ZodObject>;
}

const declared = <T>(key: string, target: object): T | undefined =>
  Reflect.getMetadata(key, target) as T | undefined;

const pathsOf = (target: object): string[] =>
  [declared<string | string[]>(PATH_METADATA, target) ?? []].flat();

/** Parameters are declared one by one, or as one object. */
const shapeOf = (taken: Taken[]): z.ZodRawShape =>
  Object.assign(
    {},
    ...taken.map(({ name, schema }) => (name ? { [name]: schema } : (schema as z.ZodObject).shape)),
  ) as z.ZodRawShape;

function routesOfHandler(controller: Type, name: string): Route[] {
  const handler = controller.prototype[name] as object;
  const method = declared<RequestMethod>(METHOD_METADATA, handler);
  if (method === undefined) return [];
  const all = Object.values<{ data?: Taken }>(
    Reflect.getMetadata(ROUTE_ARGS_METADATA, controller, name) ?? {},
  );
  const from = (part: Taken['from']): Taken[] => all.flatMap(({ data }) => (data?.from === part ? data : []));
  const checked = shapeOf(from('params'));

  return pathsOf(controller)
    .flatMap((prefix) => pathsOf(handler).map((rest) => `${prefix}/${rest}`.split('/').filter(Boolean)))
    .map((segments, place) => {
      const path = `/${segments.join('/')}`.replace(/\*$/, ':path').replace(/:(\w+)/g, '{$1}');
      const named = path.match(/(?<=\{)\w+/g) ?? [];
      return {
        // The bundler numbers classes that share a name.
        group: controller.name.replace(/^_|Controller\d*$/g, ''),
        name: `${name}${place || ''}`,
        method: RequestMethod[method].toLowerCase(),
        path,
        status: declared<number>(HTTP_CODE_METADATA, handler) ?? (method === RequestMethod.POST ? 201 : 200),
        access: declared<Access>(ACCESS, handler),
        ...declared<Description>(DESCRIPTION, handler),
        body: from('body')[0]?.schema,
        parameters: {
          path: z.object(Object.fromEntries(named.map((each) => [each, checked[each] ?? z.string()]))),
          query: z.object(shapeOf(from('query'))),
          header: z.object(shapeOf(from('headers'))),
        },
      };
    });
}

/** Read from the metadata that Nest routes by, so no route can be left out. */
export const routesOf = (controller: Type): Route[] =>
  new MetadataScanner()
    .getAllMethodNames(controller.prototype)
    .flatMap((name) => routesOfHandler(controller, name));
