// Asks the `wrap` that serves this page about its agent.
import type { LiveRun } from '../../src/cli/wrap/live-data.ts';

const WRONG_TOKEN =
  'This address lacks the running agent’s token. Open the whole address that contextfold wrap printed.';
const REFUSALS: Readonly<Record<number, string>> = {
  400: WRONG_TOKEN,
  401: WRONG_TOKEN,
  404: 'This page shows an agent that runs under contextfold wrap. Open the address that it prints.',
};

/** Nothing answered at the address, which means that the agent has ended. */
export class Ended extends Error {}

async function get(path: string): Promise<{ status: number; json: Blob }> {
  // The token is in the address's fragment, which a browser sends to no server and puts in no referrer.
  const headers = { authorization: `Bearer ${location.hash.slice(1)}` };
  try {
    const response = await fetch(path, { headers, cache: 'no-store' });
    return { status: response.status, json: await response.blob() };
  } catch (cause) {
    throw new Ended('The agent has ended. This is the last that was seen of it.', { cause });
  }
}

export async function fetchRun(): Promise<LiveRun> {
  const { status, json } = await get('run');
  if (status !== 200) throw new Error(REFUSALS[status] ?? `The server answered ${status}.`);
  return JSON.parse(await json.text());
}

/** A conversation's JSON, unparsed since it may be large, or nothing if `wrap` no longer keeps it. */
export async function fetchConversation(id: string): Promise<Blob | undefined> {
  const { status, json } = await get(`conversations/${encodeURIComponent(id)}`);
  return status === 200 ? json : undefined;
}
