// The agent's task list as it last stood. Some agents send the whole list each time, and others one item at a time.
import type { Json } from '../formats/format.ts';
import { isObject } from '../formats/shape.ts';
import { type Action, fieldOf, parsed, stringsIn, textField } from '../history/describe-call.ts';
import type { Step } from '../history/step.ts';
import { flatten } from '../text/clip.ts';
import { HEADINGS } from '../text/note-wording.ts';
import { withoutSecrets } from '../text/secrets.ts';
import type { Section } from './draft.ts';
import { Piece } from './selection.ts';

interface Task {
  readonly text: string;
  readonly status: string;
  /** What it involves, where the agent wrote that down apart from its title. */
  readonly details?: string;
}

const TEXT_KEY = /^(content|step|title|subject|task|text|name|item|label)$/i;
const STATUS_KEY = /^(status|state)$/i;
const ID_KEY = /^((task|todo|step)_?)?id$/i;
const ABOUT_TASKS = /todo|task|plan|step|checklist/i;
const KNOWN_STATUS = /^(pending|todo|not.started|in.progress|completed|done|open)$/i;
const CHECKBOX = /^[ \t]*(?:[-*] |\d+\. )?(\[[ xX-]\]) (.+)$/gm;
const NEW_ID = /(?:#|\bid\W{1,4})([\w-]+)/i;
const TEXT_LENGTH = 200;
const DETAILS_LENGTH = 400;
const MOST_TASKS = 40;
const FINISHED = /complet|done|cancel|\[x\]/i;

const textOf = (item: Json): string | undefined => textField(item, TEXT_KEY) ?? textField(item, /^description$/i);

function statusOf(item: Json): string | undefined {
  const flag = fieldOf(item, /^(done|completed|checked)$/i);
  return textField(item, STATUS_KEY) ?? (typeof flag === 'boolean' ? (flag ? 'done' : 'not done') : undefined);
}

function listIn(tool: string, fields: Json): Json[] | undefined {
  for (const [key, given] of Object.entries(fields)) {
    const value = parsed(given);
    const isNamed = ABOUT_TASKS.test(`${tool} ${key}`);
    if (typeof value === 'string' && /todo|progress|checklist/i.test(`${tool} ${key}`)) {
      const items = [...value.matchAll(CHECKBOX)].map(([, status, text]) => ({ status, text }));
      if (items.length) return items;
    }
    if (!Array.isArray(value) || !value.every(isObject) || !value.every(statusOf)) continue;
    const isKnown = value.length > 0 && value.every((item) => textOf(item) && KNOWN_STATUS.test(statusOf(item) ?? ''));
    if (value.length ? isNamed || isKnown : /todo/i.test(key)) return value;
  }
  return undefined;
}

class TaskList {
  readonly #tasks = new Map<string, Task>();

  get tasks(): Task[] {
    return [...this.#tasks.values()];
  }

  #set(id: string, text: string | undefined, status: string | undefined, details?: string): void {
    const known = this.#tasks.get(id);
    const wording = text === undefined ? known?.text : flatten(text, TEXT_LENGTH);
    if (status === 'deleted') this.#tasks.delete(id);
    else if (wording) {
      const more = details && !wording.endsWith(details) ? flatten(details, DETAILS_LENGTH) : known?.details;
      this.#tasks.set(id, { text: wording, status: flatten(status ?? known?.status ?? 'created', 20), details: more });
    }
  }

  /** Takes one of a step's calls. Returns whether it was about the list. */
  update({ tool, input }: Action, step: Step): boolean {
    if (!isObject(input)) return false;
    const list = listIn(tool, input);
    if ((list || /todo|task/i.test(tool)) && step.ending.verdict === 'refused') return false;
    if (list) {
      if (input.merge !== true) this.#tasks.clear();
      for (const [at, item] of list.entries())
        this.#set(stringsIn(item.id)[0] ?? `at ${at}`, textOf(item), statusOf(item));
      return true;
    }
    if (!/todo|task/i.test(tool) || fieldOf(input, /prompt|agent/i)) return false;
    const named = fieldOf(input, ID_KEY);
    const id =
      named === undefined ? /create|add/i.test(tool) && NEW_ID.exec(step.ending.text)?.[1] : stringsIn(named)[0];
    if (!id || (named !== undefined && !(this.#tasks.has(id) && statusOf(input)))) return false;
    const text = named === undefined ? textOf(input) : textField(input, TEXT_KEY);
    this.#set(id, text && `#${id} ${text}`, statusOf(input), textField(input, /^description$/i));
    return true;
  }
}

function written(tasks: readonly Task[]): string {
  // Of a long list, the oldest finished items make way.
  const finished = tasks.filter(({ status }) => FINISHED.test(status));
  const dropped = new Set(finished.slice(0, Math.max(0, tasks.length - MOST_TASKS)));
  const shown = tasks.filter((task) => !dropped.has(task)).slice(0, 2 * MOST_TASKS);
  const part = shown.length < tasks.length ? `${shown.length} of ${tasks.length} items, ` : '';
  const lines = shown.map(
    ({ status, text, details }) => `- ${status}: ${text}${details && !FINISHED.test(status) ? ` (${details})` : ''}`,
  );
  return withoutSecrets([`${HEADINGS.tasks}${part}as it stood after the steps above`, ...lines].join('\n'));
}

export const taskList: Section = ({ steps, isGone, told, candidates }) => {
  const list = new TaskList();
  for (const step of steps) {
    const isUpdate = (action: Action): boolean => action.kind === 'call' && list.update(action, step);
    if (step.actions.filter(isUpdate).length === step.actions.length) told.add(step);
  }
  const piece = new Piece(() => written(list.tasks));
  if ([...told].some(isGone) && list.tasks.length) candidates.reports.push({ piece, value: Number.MAX_VALUE });
  return (selection) => selection.textsOf([piece]);
};
