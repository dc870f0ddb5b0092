// Replays recorded conversations through the built library, and fails if a figure falls short of its limit.
import { execFileSync } from 'node:child_process';

const BINDING = ['--only', 'anthropic', '--model', 'claude-opus-5-5'];
const ALWAYS = { least: { fits: 100, answers: 99 }, most: { invalid: 0, unfaithful: 0 } };
const RUNS = [
  { args: ['--budget', '32000'], least: { edits: 85, whole: 82 }, most: { bill: 43 } },
  { args: ['--budget', '0.5'], least: { edits: 92, whole: 92 }, most: { bill: 67 } },
  { args: [...BINDING, '--options', '{"everyRequest":true}'], least: { thinking: 90 }, most: { bill: 43 } },
  { args: BINDING },
];

for (const { args, least, most } of RUNS) {
  const output = execFileSync(process.execPath, [process.argv[2], 'dist/index.js', '--json', ...args]);
  const figures = JSON.parse(output);
  const short = [
    ...Object.entries({ ...ALWAYS.least, ...least }).filter(([name, limit]) => !(figures[name] >= limit)),
    ...Object.entries({ ...ALWAYS.most, ...most }).filter(([name, limit]) => !(figures[name] <= limit)),
  ];
  console.log(args.join(' '), JSON.stringify(figures));
  for (const [name, limit] of short) console.error(`  ${name} is ${figures[name]}, against a limit of ${limit}`);
  if (short.length) process.exitCode = 1;
}
