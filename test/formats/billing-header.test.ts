import { expect, test } from 'vitest';
import { compact } from '../../src/index.ts';
import { longRequest } from '../worker/stats-traffic.ts';

test("Claude Code's billing header goes on as it came, and moves no cut", () => {
  const request = longRequest();
  const prompt = { type: 'text', text: request.system };
  const header = { type: 'text', text: 'x-anthropic-billing-header: cc_version=2.1.358.79a; cch=a1856;' };
  const [plain, headed] = [[prompt], [header, prompt]].map((system) =>
    compact({ ...request, system }, { budget: 8000 }),
  );
  expect(headed.report).toEqual(plain.report);
  expect(headed.body).toEqual({ ...plain.body, system: [header, prompt] });
});
