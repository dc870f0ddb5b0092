import { expect, it, vi } from 'vitest';
import { cachingOf } from '../../src/billing/caching.ts';
import { createCounter } from '../../src/counting/counter.ts';
import { readTranscript } from '../../src/formats/read.ts';
import { countRequest } from '../../src/index.ts';
import { JsonBody } from '../../src/json/body.ts';
import { undecoded } from '../../src/json/undecoded.ts';
import { o200k } from '../../src/tokens/o200k.ts';
import { FORMATS, image, png, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';

function holdersIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return undecoded.has(value) ? [value] : Object.values(value).flatMap(holdersIn);
}

// Ollama lists its images without a field name, so they are parsed like any other string.
it.each(FORMATS.filter((format) => format !== 'ollama'))('bills an image in %s without decoding it', (format) => {
  const request = render(format, [user(image(png(1400, 840, 300_000)), 'What is this?')]);
  const value = JsonBody.of(JSON.stringify(request)).parse();
  const [holder] = holdersIn(value);
  const [key] = undecoded.get(holder).keys();
  const decode = vi.spyOn(holder, key, 'get');
  expect(countRequest(value, { format })).toEqual(countRequest(request, { format }));
  const counter = createCounter(o200k, readTranscript(value, format), {});
  expect(cachingOf(readTranscript(value, format), counter).lifetime).toBe('short');
  expect(decode).not.toHaveBeenCalled();
});
