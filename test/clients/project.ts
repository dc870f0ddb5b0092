// The small project that each client works in, and the texts that the checks look for.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const TASK = 'Audit the tariff modules with the tariff-audit skill.';
export const SKILL_NAME = 'tariff-audit';
export const MODULES = 30;

export const SKILL_RULES = [
  'Read the modules in the order of their numbers, and change none of them.',
  'Whenever a rate looks wrong, quote the whole line and say nothing about who wrote it.',
  'A module that rounds twice is always reported, even if both roundings agree.',
  'Close with a single sentence that says whether the audit is complete.',
];

export const SKILL = `---
name: ${SKILL_NAME}
description: How to audit the tariff modules. Use it whenever the user asks for a tariff audit.
---

# Auditing tariffs

${SKILL_RULES.map((rule, index) => `${index + 1}. ${rule}`).join('\n')}
`;

/** A plain sentence in the middle of the first module, which no cut has a reason to keep. */
export const BURIED = 'the harbour surcharge was agreed over lunch and is due for review in spring';

function moduleText(number) {
  const lines = Array.from({ length: 70 }, (_, line) => {
    const rate = (number * 7919 + line * 104_729) % 9973;
    return `export const rate${number}x${line} = round(weight * ${rate} + zone[${(rate * 31) % 97}], ${line % 5});`;
  });
  return `${lines.toSpliced(35, 0, ...(number === 1 ? [`// ${BURIED}`] : [])).join('\n')}\n`;
}

export const modulePath = (project, number) => join(project, 'src', `tariff-${number}.js`);

export function writeFiles(files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  }
}

export function writeProject(project) {
  for (let number = 1; number <= MODULES; number++) writeFiles({ [modulePath(project, number)]: moduleText(number) });
}
