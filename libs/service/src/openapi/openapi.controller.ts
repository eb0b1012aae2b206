import { Controller, Get, Inject, type Type } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { Open } from '../access';
import { Does } from './declarations';
import { documentOf } from './document';
import { routesOf } from './routes';

@Controller()
export class OpenApiController {
  private document?: object;

  constructor(@Inject(ModulesContainer) private readonly modules: ModulesContainer) {}

  @Get('openapi.json')
  @Open('It is the same for every installation, and holds nothing of any project.')
  @Does('Describes the routes that this process answers', 'application/json')
  describe(): object {
    return (this.document ??= documentOf(
      [...this.modules.values()]
        .flatMap(({ controllers }) => [...controllers.values()])
        .flatMap(({ metatype }) => routesOf(metatype as Type)),
    ));
  }
}
