import { expect, it } from 'vitest';
import { excerpt } from '../../src/excerpts/excerpt.ts';
import { times } from '../support/conversation.ts';

const CONTROLS = [['combobox', 'Sort'], ...times(6, (i) => ['button', `Page ${'abcdef'[i]}`])];
const links = (from) => times(900, (i) => ['link', `Item ${from + i}`]);
const nodes = [...links(0), ...CONTROLS, ...links(900)];

it.each([
  ['an outline', ([role, name], i) => `  - ${role} "${name}" [ref=e${i}]`, (rows) => rows.join('\n')],
  ['numbered rows', ([role, name], i) => `uid=1_${i} ${role} "${name}"`, (rows) => rows.join('\n')],
  ['JSON', ([role, name], id) => JSON.stringify({ role, name, id }), (rows) => `[${rows}]`],
])("keeps a page's few controls among its repeated rows, in %s", (_, write, join) => {
  const rows = nodes.map(write);
  const shown = excerpt(join(rows), 4000);
  for (const row of rows.slice(900, 907)) expect(shown).toContain(row);
});

it('finds what was asked for in any of several unbroken lines', () => {
  const filler = '仓库应当核对订单记录。'.repeat(900);
  const page = `员工手册${filler}\n${filler}锂电池存放在三号间。${filler}`;
  expect(excerpt(page, 3000, false, '手册里锂电池放在哪里？')).toContain('锂电池存放在三号间');
});

it("keeps the person's message at the end", () => {
  const message = '[The user sent this message]\nLeave billing alone.';
  expect(excerpt(`${JSON.stringify(nodes)}\n\n${message}`, 1000).endsWith(message)).toBe(true);
});
