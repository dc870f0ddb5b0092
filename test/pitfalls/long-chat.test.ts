import { describe, expect, it } from 'vitest';
import { compact } from '../../src/index.ts';
import { assistant, times, user } from '../support/conversation.ts';
import { render } from '../support/render.ts';
import { japanese, prose, sample } from '../support/texts.ts';
import { violations } from '../support/validate.ts';
import { messagesOf } from '../support/wire.ts';

describe.each([
  ['English', 'anthropic', prose],
  ['Japanese', 'openai-chat', japanese],
])('a plain chat of 2,000 turns in %s', (_, format, language) => {
  const turns = times(2000, (i) => [user(`${i}: ${sample(language, 2, i)}`), assistant(sample(language, 6, -i - 2))]);
  const request = render(format, [turns, user('And now?')]);
  const all = messagesOf(request);

  it('fits 8,000 tokens with its first request, pins and recent turns intact, and few rewrites', () => {
    const { body, report } = compact(request, { budget: 8000, pins: [200, 2001], recall: false });
    expect(report.fits).toBe(true);
    expect(violations(format, body)).toEqual([]);
    expect(messagesOf(body)[0]).toBe(all[0]);
    for (const at of [200, 2000, 2001]) expect(messagesOf(body)).toContain(all[at]);
    expect(messagesOf(body).slice(-7)).toEqual(all.slice(-7));
    // A sliding window would rewrite all but the first few of the 2,000 requests.
    expect(report.cuts.length).toBeLessThan(100);
  });
});
