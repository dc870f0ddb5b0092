import { describe, expect, it } from 'vitest';
import { lastingRanges, strengthOf } from '../../src/recall/lasting.ts';
import { LASTING } from '../../src/recall/tuning.ts';

describe('lasting sentences', () => {
  it.each([
    'Always give temperatures in Celsius.',
    'Please don’t use bullet points.',
    'Do not touch the billing tables.',
    'From now on, cite your sources.',
    'Keep your answers under a hundred words.',
    'I am allergic to penicillin.',
    "I'm vegetarian.",
    'btw i have a peanut allergy',
    'Could you always reply in Dutch?',
    'No jargon please.',
    'Use TypeScript for all examples.',
    'My name is Ingrid Solberg.',
    'I am a beekeeper.',
    'Nigdy nie używaj skrótów.',
    'Our policy number is 88-204-117.',
    'Responde siempre en español.',
    'Mi hijo es alérgico al huevo.',
    'Ne me tutoie jamais.',
    "Je m'appelle Maëlle.",
    'Antworte bitte immer auf Deutsch.',
    'Ich habe eine Erdnussallergie.',
    'Meine Buchungsnummer lautet HB-20931.',
    'Никогда не используй смайлики.',
    'У меня аллергия на мёд.',
    '请不要使用表情符号。',
    '我对花生过敏。',
    '予約番号はＫＴ５５２１です。',
    '敬語は使わないでください。',
    '항상 한국어로 대답해 주세요.',
    'لدي حساسية من الفول السوداني.',
  ])('finds %s', (sentence) => {
    expect(strengthOf(sentence)).toBeGreaterThan(1);
  });

  it.each([
    'Thanks, that helps a lot.',
    'Never mind.',
    "Don't worry about it!",
    'Always a pleasure.',
    'I always enjoy a walk.',
    'I remember that summer well.',
    'What happened in 1848?',
    'Sent 2031-05-03T09:15.',
    'Gracias, me ayuda mucho.',
    'Das ist ja interessant.',
    '谢谢，很有帮助。',
  ])('passes over %s', (sentence) => {
    expect(strengthOf(sentence)).toBe(0);
  });

  it('finds a code in a language that it has no words for', () => {
    expect(strengthOf('Varaukseni tunnus on ZK-77120.')).toBe(LASTING);
  });

  it('ranks a question about a condition below having it', () => {
    expect(strengthOf('What causes asthma?')).toBeLessThan(LASTING);
  });

  it('takes a sentence with what follows it, and none from the middle of a long message', () => {
    const filler = 'The hall is wide. '.repeat(40);
    const text = `Hello. Never use the lift. Except at night. ${filler}Always reply in Latin. ${filler}`;
    expect(lastingRanges(text).map(({ range }) => text.slice(...range))).toEqual([
      `Never use the lift. Except at night.${' The hall is wide.'.repeat(5)}`,
    ]);
  });
});
