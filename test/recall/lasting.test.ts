import { describe, expect, it } from 'vitest';
import { lastingSentences, lastingStrength, STRONG } from '../../src/recall/lasting.ts';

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
    'Älä koskaan käytä lyhenteitä.',
    'My name is Ingrid Solberg.',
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
    'मेरा नाम अनन्या है।',
  ])('finds %s', (sentence) => {
    const found = lastingSentences(`Nice day today.\n${sentence}\nWhat is a good film?`);
    expect(found).toHaveLength(1);
    expect(sentence).toContain(found[0].text);
    expect(found[0].strength).toBeGreaterThanOrEqual(STRONG);
  });

  it.each([
    'Thanks, that helps a lot.',
    'Never mind.',
    "Don't worry about it!",
    'Always a pleasure.',
    'I always enjoy a walk.',
    'I remember that summer well.',
    'What happened in 1848?',
    'Gracias, me ayuda mucho.',
    'Das ist ja interessant.',
    '谢谢，很有帮助。',
    'if (never(x)) { return use[a] || {}; }',
  ])('passes over %s', (sentence) => {
    expect(lastingSentences(sentence).filter(({ strength }) => strength > 0.3)).toEqual([]);
  });

  it('finds a code in a language that it has no words for', () => {
    expect(lastingSentences('Varaukseni tunnus on ZK-77120.')).toHaveLength(1);
  });

  it('keeps a bare code with the sentence that says what it is for', () => {
    const [found] = lastingSentences('Hello. We go to Lyon.  Our booking is LY-2041. Any tips?');
    expect(found.text).toBe('We go to Lyon.  Our booking is LY-2041.');
  });

  it('ranks a question about a condition below having it', () => {
    expect(lastingStrength('What causes asthma?')).toBeLessThan(STRONG);
  });

  it('does not take quoted, fenced or pasted text for the person’s rules', () => {
    expect(lastingSentences('Look:\n```\nNever use tabs.\n```\n> Always reply in Latin.')).toEqual([]);
    const filler = 'The hall is wide. '.repeat(20);
    expect(lastingSentences(`${filler}Never use the lift. ${filler}`)[0].strength).toBeLessThan(STRONG);
  });
});
