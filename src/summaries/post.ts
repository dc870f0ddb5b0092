import { ContextfoldError } from '../errors.ts';
import type { Json } from '../formats/format.ts';
import { blamesRequest, causeOf } from '../formats/replies/refusals.ts';
import { isObject } from '../formats/shape.ts';
import { pause, withDeadline } from './abort.ts';
import type { ModelSettings } from './options.ts';

const FIRST_BACKOFF_MS = 500;
/** A server that asks for a longer wait than this is not worth holding the lock for. */
const LONGEST_WAIT_MS = 30_000;

export interface Target {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
}

/** A reply of 400, 413 or 422, which another request might avoid. Its text may quote ours, so it is not kept. */
export class Refusal extends ContextfoldError {
  readonly isOverflow: boolean;

  constructor(status: number, text: string) {
    super('summary', `the summariser answered with status ${status}`);
    this.isOverflow = causeOf({ status, text })?.kind === 'overflow';
  }
}

function requestedWait(headers: Headers): number | undefined {
  const after = headers.get('retry-after') ?? '';
  const waits = [
    Number.parseFloat(headers.get('retry-after-ms') ?? ''),
    after ? Number(after) * 1000 : Number.NaN,
    Date.parse(after) - Date.now(),
  ];
  return waits.find(Number.isFinite);
}

function isTransient({ status, headers }: Response): boolean {
  const advice = headers.get('x-should-retry');
  return advice ? advice === 'true' : [408, 409, 429].includes(status) || status >= 500;
}

function parseReply(text: string): Json {
  try {
    const reply: unknown = JSON.parse(text);
    if (isObject(reply)) return reply;
  } catch {
    // The parser's message would quote the reply.
  }
  throw new ContextfoldError('summary', 'the summariser did not answer with a JSON object; check its URL');
}

/** One exchange, with a time-out on each attempt that covers the body too, and a bounded number of retries. */
export async function post(target: Target, body: Json, settings: ModelSettings, signal: AbortSignal): Promise<Json> {
  const { timeoutMs, retries, fetch: send = fetch } = settings;
  const headers = new Headers({ 'content-type': 'application/json', ...target.headers });
  for (const [name, value] of Object.entries(settings.headers)) headers.set(name, value);
  // Following a redirect would hand the key to another host.
  const init = { method: 'POST', headers, body: JSON.stringify(body), redirect: 'manual' } as const;
  const silent = (): Error => new ContextfoldError('summary', `the summariser did not answer in ${timeoutMs} ms`);

  for (let attempt = 0; ; attempt++) {
    let wait = FIRST_BACKOFF_MS * 2 ** attempt * (0.75 + Math.random() / 4);
    const outcome = await withDeadline(timeoutMs, silent, signal, async (attemptSignal) => {
      const response = await send(target.url, { ...init, signal: attemptSignal });
      return { response, text: await response.text() };
    }).catch((cause) =>
      ContextfoldError.is(cause)
        ? cause
        : new ContextfoldError('summary', 'the summariser cannot be reached', { cause }),
    );
    signal.throwIfAborted();

    if (ContextfoldError.is(outcome)) {
      if (attempt === retries) throw outcome;
    } else {
      const { response, text } = outcome;
      if (response.ok) return parseReply(text);
      if (blamesRequest(response.status)) throw new Refusal(response.status, text);
      wait = requestedWait(response.headers) ?? wait;
      if (attempt === retries || !isTransient(response) || wait > LONGEST_WAIT_MS) {
        throw new ContextfoldError('summary', `the summariser answered with status ${response.status}`);
      }
    }
    await pause(Math.min(wait, LONGEST_WAIT_MS), signal);
  }
}
