// What every adapter promises about the recall tool. `connect(options)` gives a route through a new adapter.
import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { readFile } from './agents.ts';
import { sizeOf } from './provider/refusal.ts';
import { readsModule } from './provider/server.ts';

export const budget = 12_000;
export const TOOL = 'recall_context';
export const lookUp = (query) => ({ name: TOOL, input: { query } });
export const offersTool = ({ text }) =>
  new RegExp(`"name":"${TOOL}","(description|parameters|input_schema)`).test(text);
const inJson = (text) => JSON.stringify(text).slice(1, -1);
const listIn = ({ body }) => JSON.stringify(body.messages ?? body.input ?? body.contents).slice(0, -1);
export const extendsLast = (seen, at) => listIn(seen[at]).startsWith(listIn(seen[at - 1]));

/** Runs an agent until its first cut, and gives the query for a file that the cut removed, and that file's text. */
export async function pastFirstCut(provider, agent, route) {
  for (let step = 0; step < 40 && !provider.seen.some(offersTool); step++) await agent(route);
  const [before, cut] = provider.seen.slice(-2);
  const files = [...before.text.matchAll(/src\/module-\d+/g)].map(([path]) => inJson(readFile(path)));
  const file = files.find((text) => !cut.text.includes(text));
  const query = /rate\d+x35/.exec(file)[0];
  const untouched = provider.seen.splice(0, provider.seen.length - 1);
  return { query, line: file.split('\\n').at(-1), untouched };
}

export function recallPromises(provider, connect, agents) {
  const kinds = Object.entries(agents).flatMap(([name, agent]) => [
    [name, agent, false],
    [`${name}, streaming`, agent, true],
  ]);

  describe.each(kinds)('recall with %s', (_, newAgent, stream) => {
    async function start(options = { budget }) {
      const [agent, route] = [newAgent({ stream }), connect(options)];
      return { agent, route, ...(await pastFirstCut(provider, agent, route)) };
    }

    function expectValidAndCached() {
      expect(provider.refusals()).toEqual([]);
      expect(provider.seen.map((_, at) => !at || extendsLast(provider.seen, at))).not.toContain(false);
      expect(provider.seen.map(({ thinkingDropped }) => thinkingDropped).filter(Boolean)).toEqual([]);
    }

    test('look-ups are answered out of sight, and later requests extend them', async () => {
      // This budget has room for all that follows, with no second cut.
      const { agent, route, query, line, untouched } = await start({ budget: 18_000 });
      expect(untouched.filter(({ text }) => text.includes(TOOL))).toEqual([]);

      provider.script.push(
        { text: 'Let me look.', calls: [lookUp(query)] },
        { calls: [lookUp('m0'), lookUp('')] },
        { text: 'Found it.', calls: [readsModule(901)] },
      );
      const seen = await agent(route);
      expect(seen).toMatchObject({ names: ['read_file'], waits: true, input: sizeOf(provider.seen[3].body) });
      expect(seen.text).toMatch(/^Let me look\.\s*Found it\.$/);
      expect(provider.seen[2].text.slice(provider.seen[2].text.indexOf('Let me look.'))).toContain(line);

      // Beside a call of the caller's, and ahead of it, so that it is the one that Gemini signs.
      provider.script.push({ text: 'Both.', calls: [lookUp('nothing matches zzyzx'), readsModule(902), lookUp('m0')] });
      expect(await agent(route)).toMatchObject({ text: 'Both.', names: ['read_file'], waits: true });
      provider.script.push({ calls: [lookUp('m0')] }, { text: 'Done.' });
      expect(await agent(route)).toMatchObject({ text: 'Done.', names: [], waits: false });
      expect(provider.seen[5].text).toContain('zzyzx');
      await agent(route);
      expect(provider.seen).toHaveLength(8);
      expectValidAndCached();
    });

    test('an adapter that has forgotten the look-ups still gets a reply', async () => {
      const { agent, route, query } = await start();
      provider.script.push({ calls: [lookUp(query)] }, { calls: [lookUp('m0'), readsModule(901)] });
      await agent(route);
      const other = connect({ budget });
      for (let step = 0; step < 3; step++) expect((await agent(other)).names).toEqual(['read_file']);
      expect(provider.refusals().length).toBeLessThanOrEqual(1);
      expect(provider.seen.at(-1).text).not.toContain(`"${query}`);
    });

    test('rounds are bounded, and a failure between them reaches the caller, who can try again', async () => {
      const { agent, route, query } = await start();
      provider.script.push({ text: 'Let me look.', calls: [lookUp(query)] }, { status: 529, message: 'Overloaded' });
      await expect(agent(route)).rejects.toThrow(/Overloaded/);

      provider.reset({ script: Array(9).fill({ text: 'Again.', calls: [lookUp('m0')] }) });
      expect(await agent(route)).toMatchObject({ names: [], waits: false });
      expect(provider.seen.map(offersTool)).toEqual([true, true, true, true, true, false]);
      provider.script.length = 0;
      await agent(route);
      expect(provider.refusals()).toEqual([]);
    });

    test.runIf(stream)('text is relayed as it comes, and a break or an abort passes through', async () => {
      const { agent, route, query } = await start();
      const texts = new EventTarget();
      const onText = (text) => /Look|Seen/.test(text) && texts.dispatchEvent(new Event('text'));
      const shown = () => once(texts, 'text');
      const round = { text: 'Look it up.', calls: [lookUp(query)], midway: shown };
      provider.script.push(round, { text: 'Seen it all.', midway: shown });
      await agent({ ...route, onText });

      provider.script.push(round, {
        text: 'Seen it all.',
        midway: (response) => shown().then(() => response.destroy()),
      });
      await expect(agent({ ...route, onText })).rejects.toThrow();

      const controller = new AbortController();
      let closed = null;
      const hangUp = async (response) => {
        closed = once(response, 'close');
        await shown();
        controller.abort();
        // A local workerd notices a closed socket only when it writes.
        const pings = route.needsPings && setInterval(() => response.write(': ping\n\n'), 20);
        await closed.finally(() => clearInterval(pings));
      };
      provider.script.push(round, { text: 'Seen it all.', midway: hangUp });
      await expect(agent({ ...route, onText, signal: controller.signal })).rejects.toThrow();
      await closed;
      expect(provider.seen).toHaveLength(7);
    });
  });
}
