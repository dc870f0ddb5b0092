import { expect, it } from 'vitest';
import { withoutPassages } from '../../src/history/passages.ts';

const PASSAGE = 'The depot files its records. '.repeat(20);

it.each([
  'Who files? <context>@</context>',
  '<chunks>@</chunks>\nWho files?',
  'Kontext:\n@\n\nFrage: Who files?',
  '参考资料：\n@\n\n问题：Who files?',
])('tells the question from the passages in %j', (template) => {
  const spoken = withoutPassages(template.replace('@', PASSAGE));
  expect(spoken).toContain('Who files?');
  expect(spoken).not.toContain('depot');
});
