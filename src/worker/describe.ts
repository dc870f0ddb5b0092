import type { MiddlewareHandler } from 'hono';
import type * as v from 'valibot';
import type { AppEnv } from './env.ts';

/** What the OpenAPI document says of a route. Pass the very schemas that the handler checks with. */
export interface Description {
  readonly summary: string;
  readonly query?: v.ObjectEntries;
  readonly headers?: v.ObjectEntries;
  readonly body?: v.GenericSchema;
  readonly reply: v.GenericSchema;
  /** The route needs no key. */
  readonly open?: boolean;
}

export const descriptions = new WeakMap<object, Description>();

/** Goes before a route's handler, and puts the route in the OpenAPI document. */
export function describe(description: Description): MiddlewareHandler<AppEnv> {
  const marker: MiddlewareHandler<AppEnv> = (_, next) => next();
  descriptions.set(marker, description);
  return marker;
}
