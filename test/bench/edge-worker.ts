// The least that a Worker does with a request: parse it, compact it and write it out.
import { compact } from 'contextfold';
import { clearCache } from '../../dist/fold/cache.js';
import { forgetPieces, warmUp } from '../../dist/tokens/o200k.js';

warmUp();

export default {
  async fetch(request: Request) {
    const text = await request.text();
    const budget = Number(new URL(request.url).searchParams.get('budget'));
    if (!budget) return new Response(String(text.length));
    clearCache();
    forgetPieces('wasm');
    return new Response(String(JSON.stringify(compact(JSON.parse(text), { budget }).body).length));
  },
};
