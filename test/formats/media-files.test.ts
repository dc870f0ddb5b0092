import { randomBytes } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { PDFDocument } from 'pdf-lib';
import { describe, expect, it } from 'vitest';
import { pagesOf as pagesWith } from '../../src/counting/media-tokens.ts';
import { media } from '../../src/formats/media.ts';
import { openFile } from '../../src/formats/media-files/file.ts';
import { pdfPages } from '../../src/formats/media-files/pdf-pages.ts';
import { countRequest } from '../../src/index.ts';
import { estimator } from '../../src/tokens/estimate.ts';
import { o200k } from '../../src/tokens/o200k.ts';

const joined = (...pieces) =>
  Buffer.concat(pieces.map((piece) => (typeof piece === 'string' ? Buffer.from(piece, 'latin1') : piece)));
const pagesOf = (data) => pagesWith(media('application/pdf', data), o200k);

async function pdfOf(pages, { useObjectStreams = true, attachment = undefined } = {}) {
  const document = await PDFDocument.create();
  for (let i = 0; i < pages; i++) document.addPage().drawText(`Page ${i}`);
  if (attachment) await document.attach(attachment, 'scan.bin');
  return Buffer.from(await document.save({ useObjectStreams }));
}

const objectStream = (data, length = String(data.length)) =>
  joined(
    `9 0 obj\n<< /Type /ObjStm /Length ${length} /Filter /FlateDecode >>\nstream\n`,
    data,
    '\nendstream\nendobj\n',
  );
const contentStream = '4 0 obj\n<< /Length 3 /Filter /FlateDecode >>\nstream\nabc\nendstream\nendobj\n';

describe('a PDF', () => {
  it.each([
    [1, true],
    [40, true],
    [40, false],
    [700, true],
    [700, false],
  ])('of %d pages is counted exactly (object streams: %s)', async (pages, useObjectStreams) => {
    const pdf = await pdfOf(pages, { useObjectStreams });
    const base64 = pdf.toString('base64');
    const forms = [pdf, base64, pdf.toString('base64url'), `data:application/pdf;base64,${base64}`];
    expect(forms.map(pagesOf)).toEqual(forms.map(() => pages));
  });

  it('costs by its pages, not its bytes', async () => {
    const source = { type: 'base64', media_type: 'application/pdf', data: (await pdfOf(40)).toString('base64') };
    const messages = [{ role: 'user', content: [{ type: 'document', source }] }];
    const tokensOn = (model) => countRequest({ model, messages }).breakdown.media;
    expect([tokensOn('claude-opus-5-5'), tokensOn('gemini-3.5-flash')]).toEqual([40 * 4800, 40 * 1500]);
  });

  it('is hardly read where it holds large streams', async () => {
    const file = openFile((await pdfOf(3, { attachment: randomBytes(3_000_000) })).toString('base64'));
    let bytesRead = 0;
    const read = (offset, length) => {
      bytesRead += length;
      return file.read(offset, length);
    };
    expect(pagesWith(pdfPages({ size: file.size, read }), o200k)).toBe(3);
    expect(bytesRead).toBeLessThan(file.size / 20);
  });

  it('counts each page once, wherever a chunk ends', () => {
    const body = joined(objectStream(deflateSync('<</Type/Page>><</Type/Pages>>')), '<</Type /Pages>> <</Type /Page>>');
    for (let padding = 32_550; padding < 32_800; padding++) expect(pagesOf(joined(' '.repeat(padding), body))).toBe(2);
  });

  it('is counted by its content streams in the lite entries, which open no object stream', () => {
    const pdf = media(
      'application/pdf',
      joined(contentStream.repeat(12), objectStream(deflateSync('<</Type /Page>>'.repeat(7)))),
    );
    expect([pagesWith(pdf, estimator), pagesWith(pdf, o200k)]).toEqual([12, 7]);
  });

  it('reads an object stream whose length is in another object', () =>
    expect(pagesOf(objectStream(deflateSync('<</Type /Page>>'.repeat(7)), '12 0 R'))).toBe(7));

  it.each([
    ['are encrypted', Buffer.alloc(300, 7)],
    ['expand without end', deflateSync(Buffer.alloc(30_000_000))],
  ])('is counted by its content streams if its objects %s', (_, data) =>
    expect(pagesOf(joined(contentStream.repeat(12), objectStream(data)))).toBe(12),
  );

  it.each([
    ['a link', 'https://example.com/a.pdf', 5],
    ['not base64', '!'.repeat(200_000), 3],
  ])('is guessed at if it is %s', (_, data, pages) => expect(pagesOf(data)).toBe(pages));
});

describe('a recording', () => {
  const number = (value, write = 'writeUInt32BE', bytes = 4) => {
    const buffer = Buffer.alloc(bytes);
    buffer[write](value);
    return buffer;
  };
  const zeros = (count) => Buffer.alloc(count);
  const mp4 = (milliseconds) =>
    joined(
      ...[number(16), 'ftypisom', zeros(4), number(100_008), 'mdat', zeros(100_000)],
      ...[number(116), 'moov', number(108), 'mvhd', zeros(12), number(1000), number(milliseconds), zeros(80)],
    );
  const wav = joined('RIFF', zeros(4), 'WAVEfmt ', zeros(12), number(32_000, 'writeUInt32LE'), zeros(319_966));
  const webm = joined('\x1aE\xdf\xa3', zeros(40), '\x44\x89\x88', number(20_000, 'writeDoubleBE', 8), zeros(9000));

  it.each([
    ['90 seconds of MP4', 'video/mp4', mp4(90_000), 90 * 300],
    ['the same as sound', 'audio/mp4', mp4(90_000), 90 * 32],
    ['20 seconds of WebM', 'video/webm', webm, 20 * 300],
    ['10 seconds of WAV', 'audio', wav, 10 * 32],
    ['an MP4 with an impossible length, by its bytes', 'video/mp4', mp4(0xffff_ffff), 3 * 300],
    ['an MP3, by its bytes', 'audio/mpeg', zeros(39_999), 10 * 32],
  ])('is priced by its length: %s', (_, type, data, tokens) =>
    expect(media(type, data.toString('base64')).tokens).toBe(tokens),
  );
});

it('says how many characters of base64 an attachment takes, and none for a link', () => {
  const forms = ['QUJD'.repeat(100), `data:image/png;base64,${'QUJD'.repeat(100)}`, Buffer.alloc(300), 'gs://a/b'];
  expect(forms.map((data) => media('image/png', data).bytes)).toEqual([400, 400, 400, 0]);
});
