// Which headers cross the proxy. Providers add headers all the time, so all pass except those named here.
import type { AdapterReport } from '../adapters/hooks.ts';

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;
/** Ours, this site's cookies, and what the platform says about the caller. `cf-aig-` is for Cloudflare's AI Gateway. */
const NOT_FOR_PROVIDER =
  /^(x-contextfold-.*|host|cookie|cf-(?!aig-).*|mf-.*|(x-)?forwarded.*|x-real-ip|true-client-ip)$/;
/** These speak for the provider's site, and would be taken as speaking for ours. */
const NOT_FOR_CLIENT = /^(x-contextfold-.*|access-control-.*|set-cookie|alt-svc|strict-transport-security)$/;

function except(headers: Headers, pattern: RegExp): Headers {
  return new Headers([...headers].filter(([name]) => !HOP_BY_HOP.test(name) && !pattern.test(name)));
}

export function headersForProvider(headers: Headers): Headers {
  const kept = except(headers, NOT_FOR_PROVIDER);
  // A compressor holds back the events of a stream.
  kept.set('accept-encoding', 'identity');
  return kept;
}

export function headersForClient(headers: Headers): Headers {
  const kept = except(headers, NOT_FOR_CLIENT);
  // `fetch` has undone these encodings.
  if (/^(gzip|br)$/.test(kept.get('content-encoding') ?? '')) {
    kept.delete('content-encoding');
    kept.delete('content-length');
  }
  return kept;
}

export function reportHeaders(report: AdapterReport, isModelUnknown = false): Record<string, string> {
  const { tokensBefore, tokensAfter, budget, fits, recovered, observed } = report;
  return {
    'x-contextfold-tokens-before': String(tokensBefore),
    'x-contextfold-tokens-after': String(tokensAfter),
    'x-contextfold-tokens-saved': String(tokensBefore - tokensAfter),
    'x-contextfold-fits': String(fits),
    ...(budget && { 'x-contextfold-budget': String(budget) }),
    ...(isModelUnknown && { 'x-contextfold-unknown-model': 'true' }),
    ...(observed && { 'x-contextfold-observed': 'true' }),
    ...(recovered && { 'x-contextfold-recovered': recovered }),
  };
}
