import { Refusal, type ApiKey, type Scope } from '@handback/contracts';
import { derived } from '@handback/language';
import { SESSION_TOKEN_PREFIX, sessionOfToken, type Runtime, type SessionRef } from '@handback/runtime';
import {
  createParamDecorator,
  SetMetadata,
  type CanActivate,
  type CustomDecorator,
  type ExecutionContext,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Limits } from './limits';
import { DESCRIPTION, type Description } from './openapi/declarations';

/** Who may call a route. A route that declares nothing is closed to all. */
export type Access = { scope?: Scope; sessionToken?: boolean } | { open: string };

export const ACCESS = 'handback:access';

/** With `sessionToken`, a customer may call it too, for their own session. */
export const Needs = (scope: Scope, { sessionToken = false } = {}): CustomDecorator =>
  SetMetadata(ACCESS, { scope, sessionToken } satisfies Access);

/** For a route that tells a key only about itself. */
export const NeedsAnyKey = (): CustomDecorator => SetMetadata(ACCESS, {} satisfies Access);

/** For a route that needs no key. `reason` says what makes that safe. */
export const Open = (reason: string): CustomDecorator =>
  SetMetadata(ACCESS, { open: reason } satisfies Access);

export type Principal = { key: ApiKey; session?: undefined } | { session: SessionRef; key?: undefined };

type Named = Partial<Record<keyof SessionRef, unknown>> | undefined;
type Request = FastifyRequest<{ Params: Named; Body: Named }> & { principal?: Principal };

export const Sender = createParamDecorator(
  (_: unknown, context: ExecutionContext) => context.getArgByIndex<Request>(0).principal,
);

export const mayUse = ({ projects }: ApiKey, projectId: unknown): boolean =>
  projects.includes('*') || projects.includes(projectId as string);

function credentialOf({ headers }: Request): string | undefined {
  const credential =
    headers['x-api-key'] ??
    headers['x-sdk-token'] ??
    /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
  return typeof credential === 'string' ? credential : undefined;
}

/** A route names its project and session in the path or in the body, never in both. */
export function namedIn(request: FastifyRequest): NonNullable<Named> {
  const { params, body } = request as Request;
  return (params?.projectId === undefined ? body : params) ?? {};
}

function authorize(
  { key, session }: Principal,
  access: Exclude<Access, { open: string }>,
  request: Request,
): void {
  const { projectId, sessionId } = namedIn(request);
  if (session) {
    if (!access.sessionToken || sessionId === undefined)
      throw new Refusal('FORBIDDEN', 'A session token can only chat and read messages in its own session.');
    if (projectId !== session.projectId || sessionId !== session.sessionId)
      throw new Refusal('NOT_FOUND', 'Session not found');
    return;
  }
  // Another project's resources are not told apart from ones that do not exist.
  if (projectId !== undefined && !mayUse(key, projectId))
    throw new Refusal('NOT_FOUND', 'Project not found or has no agents');
  if (access.scope && !key.scopes.includes(access.scope))
    throw new Refusal('FORBIDDEN', `This key lacks the scope ${access.scope}.`);
}

interface Declared {
  access?: Access;
  streams: boolean;
}

const declaredBy = derived((handler: object): Declared => ({
  access: Reflect.getMetadata(ACCESS, handler) as Access | undefined,
  streams:
    (Reflect.getMetadata(DESCRIPTION, handler) as Description | undefined)?.reply === 'text/event-stream',
}));

export class AccessGuard implements CanActivate {
  constructor(
    private readonly runtime: Runtime,
    private readonly limits: Limits,
  ) {}

  /** A promise only where the store must be asked. */
  private principalOf(credential?: string): Principal | Promise<Principal> {
    const { vault, keys } = this.runtime;
    if (!credential)
      throw new Refusal('UNAUTHORIZED', 'Send a key or a session token as "Authorization: Bearer …".');
    const session = credential.startsWith(SESSION_TOKEN_PREFIX) && sessionOfToken(vault, credential);
    if (session) return { session };
    const known = keys.known(credential);
    if (known) return { key: known };
    return keys.find(credential).then((key) => {
      if (!key) throw new Refusal('UNAUTHORIZED', 'This key or token is not valid.');
      return { key };
    });
  }

  canActivate(context: ExecutionContext): boolean | Promise<boolean> {
    const { access, streams } = declaredBy(context.getHandler());
    if (!access || 'open' in access) return access !== undefined;

    const request = context.getArgByIndex<Request>(0);
    const admit = (principal: Principal): true => {
      request.principal = principal;
      this.limits.admit(principal);
      authorize(principal, access, request);
      if (streams) this.limits.admitStream(principal, context.getArgByIndex<FastifyReply>(1).raw);
      return true;
    };
    const principal = this.principalOf(credentialOf(request));
    return principal instanceof Promise ? principal.then(admit) : admit(principal);
  }
}
