import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { ContextfoldError, type ErrorCode } from '../errors.ts';
import type { AppEnv } from './env.ts';

export const STATUSES: Readonly<Record<ErrorCode, ContentfulStatusCode>> = {
  invalid_json: 400,
  invalid_request: 400,
  invalid_option: 400,
  too_deep: 400,
  unauthorized: 401,
  not_found: 404,
  conflict: 409,
  busy: 409,
  cancelled: 409,
  changed: 409,
  too_large: 413,
  rate_limited: 429,
  commit: 500,
  persistence: 500,
  upstream: 502,
  summary: 502,
  not_configured: 503,
};

/** The providers' SDKs show `error.message`, so this shape reads well through the proxy too. */
export function errorBody({ code, message, path }: ContextfoldError): { error: Record<string, string> } {
  return { error: { code, message, path, cause: path ? message.slice(path.length + 2) : message } };
}

export function handleError(error: Error, c: Context<AppEnv>): Response {
  const log = c.get('log') ?? {};
  if (ContextfoldError.is(error)) {
    log.code = error.code;
    if (error.code === 'not_configured') c.header('x-should-retry', 'false');
    return c.json(errorBody(error), STATUSES[error.code]);
  }
  log.code = 'internal';
  // The message of an error that we did not word may quote the conversation.
  log.frames = [error.name, ...(error.stack?.replace(error.message, '').match(/(?<=^ {4}at ).*/gm) ?? [])];
  const message = 'an unexpected fault; the log says where';
  return c.json({ error: { code: 'internal', message, path: '', cause: message } }, 500);
}
