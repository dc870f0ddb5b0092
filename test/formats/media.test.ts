import { describe, expect, it } from 'vitest';
import { countRequest } from '../../src/index.ts';
import { assistant, FORMATS, image, png, times, user } from '../support/conversation.ts';
import { checked } from '../support/promises.ts';
import { render } from '../support/render.ts';
import { japanese, sample } from '../support/texts.ts';
import { ofKind, read } from '../support/wire.ts';

const priceOf = (data, format = 'anthropic') =>
  countRequest(render(format, [user(image(data))]), { format }).breakdown.media;
const base64 = (...pieces) => Buffer.concat(pieces.map((piece) => Buffer.from(piece))).toString('base64');
const zeros = (count) => times(count, () => 0);

describe('an image of 1400 by 840 costs 50 by 30 patches', () => {
  it.each([
    ['PNG', png(1400, 840)],
    ['JPEG', base64([0xff, 0xd8, 0xff, 0xe0, 0, 16], zeros(14), [0xff, 0xc0, 0, 17, 8, 3, 0x48, 5, 0x78], zeros(12))],
    ['GIF', base64('GIF89a', [0x78, 5, 0x48, 3], zeros(8))],
    ['lossy WebP', base64('RIFF', zeros(4), 'WEBPVP8 ', zeros(7), [0x9d, 1, 0x2a, 0x78, 5, 0x48, 3])],
    ['lossless WebP', base64('RIFF', zeros(4), 'WEBPVP8L', zeros(4), [0x2f, 0x77, 0xc5, 0xd1, 0], zeros(5))],
    ['extended WebP', base64('RIFF', zeros(4), 'WEBPVP8X', zeros(8), [0x77, 5, 0, 0x47, 3, 0])],
  ])('as %s', (_, data) => expect(priceOf(data)).toBe(1500));

  it.each(FORMATS)('in %s', (format) => expect(priceOf(png(1400, 840), format)).toBe(1500));

  it('as bytes', () => expect(priceOf(Buffer.from(png(1400, 840), 'base64'), 'ai-sdk')).toBe(1500));
});

it.each([png(8000, 8000), 'https://example.com/a.png', 'not base64!', '/9j/', ''])(
  'prices a huge or unreadable image at the cap (%#)',
  (data) => expect(priceOf(data)).toBe(1600),
);

it.each([
  ['claude-haiku-4-5', png(3840, 2160), undefined, 1600],
  ['claude-opus-5-5', png(3840, 2160), undefined, 4784],
  ['gpt-5.4', png(3840, 2160), undefined, 3000],
  ['gpt-5.4', png(3840, 2160), 'original', 138 * 78],
  ['gpt-6-sol', png(3840, 2160), undefined, 138 * 78],
  ['gpt-6-sol', png(3840, 2160), 'high', 3000],
  ['gemini-3.5-flash', png(64, 64), undefined, 1120],
])('prices an image by the model, whatever the format (%s, %#)', (model, data, detail, tokens) => {
  const content = [{ type: 'image_url', image_url: { url: `data:image/png;base64,${data}`, detail } }];
  expect(countRequest({ model, messages: [{ role: 'user', content }] }).breakdown.media).toBe(tokens);
});

it('calls a count with media an estimate, even with the exact counter', () => {
  const isExact = (...blocks) => countRequest(render('anthropic', [user(blocks)]), { counter: 'o200k' }).exact;
  expect([isExact('Hi.'), isExact('Hi.', image())]).toEqual([true, false]);
});

it('prices a PDF that a server tool fetched as a PDF', () => {
  const pdf = { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data: 'A'.repeat(1e6) } };
  const fetched = {
    type: 'web_fetch_tool_result',
    tool_use_id: 'a',
    content: { type: 'web_fetch_result', content: pdf },
  };
  const totalOf = (role, block) => countRequest([{ role, content: [block] }], { format: 'anthropic' }).total;
  expect(Math.abs(totalOf('assistant', fetched) - totalOf('user', pdf))).toBeLessThan(200);
});

it('does not take Japanese in an unknown block for four characters a token', () => {
  const text = sample(japanese, 100);
  const { other } = countRequest([{ role: 'user', content: [{ type: 'hologram', text }] }], {
    format: 'openai-chat',
  }).breakdown;
  expect(other).toBeGreaterThanOrEqual(text.length);
});

it.each(FORMATS)('lets old images leave in %s, and keeps the newest and all that the user wrote', (format) => {
  const turns = times(10, (i) => [user(image(png(1400, 840)), `Picture ${i}.`), assistant(`I see ${i}.`)]);
  const { body, report } = checked(format, render(format, [turns, user(image(), 'And this?')]), { budget: 8000 });
  expect(report.fits).toBe(true);
  expect(ofKind('media', read(format, body).at(-1))).toHaveLength(1);
  for (let i = 0; i < 10; i++) expect(JSON.stringify(body)).toContain(`Picture ${i}.`);
});
