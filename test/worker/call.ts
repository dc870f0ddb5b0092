import { createApp } from '../../src/worker/app.ts';

export const KEY = 'key-of-these-tests';
const app = createApp();

/** Calls the app in this process, with a key. */
export function call(path, init = {}, env = {}) {
  const headers = { 'x-contextfold-key': KEY, ...init.headers };
  return app.request(path, { ...init, headers }, { CONTEXTFOLD_KEYS: KEY, ...env });
}

export function post(path, body, headers, env) {
  return call(path, { method: 'POST', body: typeof body === 'string' ? body : JSON.stringify(body), headers }, env);
}
