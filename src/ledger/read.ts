// Reads back the ledger in output that was fed back as history, so that the next cut carries its entries on.
import type { Block } from '../history/block.ts';
import type { Access } from '../history/describe-call.ts';
import { readCommand } from '../history/shell.ts';
import type { Usage } from '../salience/usage.ts';
import { CHANGED_BY_COMMAND, VERBS } from './files.ts';
import { HEADINGS, NAMES, OTHER_NAMES, OUTCOME } from './labels.ts';
import type { Step, WorkRecord } from './record.ts';

const ENTRY_START = new RegExp(`\\n(?=${[...Object.values(HEADINGS), OTHER_NAMES, '\\[contextfold'].join('|')})`);
const TASK = /^- ([^:]+): ((?:#(\S+) )?.*)$/;

function carryFile(heading: string, outcome: string, text: string, message: number, record: WorkRecord): void {
  const [, subject, verbs = ''] = /^(.*?)(?: \(([^()]*)\))?$/.exec(heading.slice(HEADINGS.file.length)) ?? [];
  const step: Step = { kind: 'step', message, actions: [], carried: { heading: verbs, outcome, text } };
  const add = (access: Access): void =>
    record.addStep({ ...step, actions: [{ kind: 'file', tool: '', subject, access }] });
  if (verbs.includes(VERBS.write)) add({ kind: 'write', content: '' });
  if (verbs.includes(VERBS.edit)) add({ kind: 'edit', replacements: [] });
  // The quoted lines come back as a read, which the next heading mentions only if this one did.
  add({ kind: 'read', firstLine: Number.NaN });
  if (verbs.includes(VERBS.delete)) add({ kind: 'delete' });
  if (verbs.includes(CHANGED_BY_COMMAND)) record.fileAt(subject)?.visits.push({ step, access: undefined });
}

/** Puts the entries of the ledger that `carrier` came with back on record. */
export function carryLedger(ledger: string, carrier: Block, record: WorkRecord, usage: Usage): void {
  const { message } = carrier;
  const text = carrier.arrived.text.with(ledger);
  usage.names.enter(text, carrier, true);
  record.tokens += 2 * carrier.noteTokens;
  for (const entry of ledger.split(ENTRY_START)) {
    const [heading, ...lines] = entry
      .trimEnd()
      .split('\n')
      .filter((line) => !line.startsWith(NAMES));
    const outcome = lines[0]?.startsWith(OUTCOME) ? (lines.shift() as string).slice(OUTCOME.length) : '';
    const quote = lines.join('\n');
    const kind = (Object.keys(HEADINGS) as (keyof typeof HEADINGS)[]).find((each) =>
      heading?.startsWith(HEADINGS[each]),
    );
    const subject = kind ? heading.slice(HEADINGS[kind].length) : '';
    if (kind === 'asked' || kind === 'said') record.events.push({ kind, message, text: `${subject}\n${quote}`.trim() });
    else if (kind === 'file') carryFile(heading, outcome, quote, message, record);
    else if (kind === 'tasks') {
      for (const [at, line] of lines.entries()) {
        const [, status, task, id] = TASK.exec(line) ?? [];
        record.tasks.set(id ?? `at ${at}`, task, status);
      }
    } else if (kind === 'command' || kind === 'call') {
      const tool = kind === 'call' ? subject.split(' ')[0] : '';
      record.addStep({
        kind: 'step',
        message,
        actions: [
          { kind, tool, subject: tool || subject, command: kind === 'command' ? readCommand(subject) : undefined },
        ],
        carried: { heading, outcome, text: quote },
      });
    }
  }
}
