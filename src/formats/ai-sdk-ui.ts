// The AI SDK's UI messages. One assistant message holds every step of a turn, and one part holds both a call and its
// result. They are taken apart into the messages that the model is sent, compacted as those, and put together again.
import { aiSdk } from './ai-sdk.ts';
import { appendToResult } from './blocks.ts';
import type { Format, Json, Split } from './format.ts';
import { fieldsOf, isObject, nameOf, objectsAt, stringAt, without, wrongRole } from './shape.ts';

/** The parts from one `step-start` to the next, in the UI message at `index`. */
interface Step {
  readonly index: number;
  readonly parts: readonly Json[];
  /** The model messages that it was taken apart into. */
  readonly messages: Json[];
}

// Fields under a symbol are copied along when a message or block is edited, and JSON never shows them.
const STEP = Symbol('step');
const PART = Symbol('part');
const FIXED = Symbol('fixed');
type Linked = Json & { [STEP]?: Step; [PART]?: Json; [FIXED]?: boolean };

const isTool = ({ type }: Json): boolean => type === 'dynamic-tool' || nameOf(type).startsWith('tool-');
const isHidden = ({ type, state }: Json): boolean =>
  /^(step-start$|data-|source-)/.test(nameOf(type)) || state === 'input-streaming';

function outputOf({ state, output = null, errorText, approval }: Json): Json | undefined {
  if (state === 'output-available') return { type: typeof output === 'string' ? 'text' : 'json', value: output };
  if (state === 'output-error') return { type: 'error-text', value: nameOf(errorText) };
  if (state !== 'output-denied') return undefined;
  return { type: 'error-text', value: nameOf(fieldsOf(approval).reason) || 'Tool call execution denied.' };
}

/** What a tool part adds to the model's message, and to the message of results that follows it. */
function splitTool(part: Json, tools: Json, path: string): [said: Linked[], answers: Linked[]] {
  const toolName = part.type === 'dynamic-tool' ? nameOf(part.toolName) : nameOf(part.type).slice('tool-'.length);
  const toolCallId = stringAt(part.toolCallId, `${path}.toolCallId`);
  const shared = { toolCallId, toolName, providerOptions: part.callProviderMetadata, [PART]: part };
  const said: Linked[] = [{ type: 'tool-call', ...shared, input: part.input ?? part.rawInput }];
  const answers: Linked[] = [];
  if (isObject(part.approval)) {
    const { id: approvalId, approved } = part.approval;
    said.push({ type: 'tool-approval-request', approvalId, [PART]: part });
    if (typeof approved === 'boolean') answers.push({ type: 'tool-approval-response', approvalId, [PART]: part });
  }
  const output = outputOf(part);
  // A denial has no field for new text, and `toModelOutput` expects the output in the tool's own shape.
  const isFixed =
    part.state === 'output-denied' ||
    (part.state === 'output-available' && Boolean(fieldsOf(tools[toolName]).toModelOutput));
  if (output)
    (part.providerExecuted ? said : answers).push({ type: 'tool-result', ...shared, output, [FIXED]: isFixed });
  return [said, answers];
}

function splitStep(step: Step, role: unknown, tools: Json, pathOf: (part: Json) => string): Json[] {
  const said: Linked[] = [];
  const answers: Linked[] = [];
  for (const part of step.parts) {
    stringAt(part.type, `${pathOf(part)}.type`);
    if (isHidden(part)) continue;
    if (isTool(part)) {
      const [call, answer] = splitTool(part, tools, pathOf(part));
      said.push(...call);
      answers.push(...answer);
      continue;
    }
    if (part.type === 'text' || part.type === 'reasoning') stringAt(part.text, `${pathOf(part)}.text`);
    said.push({ ...part, data: part.url, providerOptions: part.providerMetadata, [PART]: part });
  }
  // The SDK lifts the options of a system message's text to the message.
  const providerOptions = role === 'system' ? said[0]?.providerOptions : undefined;
  const messages = [
    { role, content: said, providerOptions, [STEP]: step },
    { role: 'tool', content: answers, [STEP]: step },
  ];
  return messages.filter(({ content }) => content.length);
}

function stepsOf(message: Json, index: number, tools: Json, path: string): Step[] {
  const { role } = message;
  if (role !== 'system' && role !== 'user' && role !== 'assistant') throw wrongRole(path, 'system, user, assistant');
  const all = objectsAt(message.parts, `${path}.parts`, 'an array');
  const groups: Json[][] = [];
  for (const part of all) {
    if (!groups.length || (part.type === 'step-start' && role === 'assistant')) groups.push([]);
    groups[groups.length - 1].push(part);
  }
  const places = new Map(all.map((part, at) => [part, at]));
  return groups.map((parts) => {
    const step: Step = { index, parts, messages: [] };
    step.messages.push(...splitStep(step, role, tools, (part) => `${path}.parts[${places.get(part)}]`));
    return step;
  });
}

function editedPart(part: Json, block: Json): Json {
  if (block.type === 'tool-result') {
    return { ...part, [part.state === 'output-error' ? 'errorText' : 'output']: (block.output as Json).value };
  }
  const base = part.type === 'text' ? without(part, 'providerMetadata') : { type: 'text' };
  return {
    ...base,
    text: block.text,
    ...(isObject(block.providerOptions) && { providerMetadata: block.providerOptions }),
  };
}

/** A step's parts, given what is left of its messages. The parts that the model never sees stay with it. */
function joinStep(step: Step | undefined, messages: readonly Json[]): Json[] {
  const blocksOf = (list: readonly Json[]): Linked[] => list.flatMap(({ content }) => content as Linked[]);
  const before = new Set(blocksOf(step?.messages ?? []));
  const kept = new Map<Json, Json>();
  const added: Json[] = [];
  for (const block of blocksOf(messages)) {
    const part = block[PART];
    if (!part) added.push(block);
    else kept.set(part, before.has(block) ? (kept.get(part) ?? part) : editedPart(part, block));
  }
  const left = (step?.parts ?? []).map((part) => (isHidden(part) ? part : kept.get(part)));
  return [...left.filter(isObject), ...added];
}

/** Splits a list into runs of neighbours with the same key. */
function runsOf<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[][] {
  const runs: Item[][] = [];
  for (const [at, item] of items.entries()) {
    if (at && keyOf(item) !== undefined && keyOf(item) === keyOf(items[at - 1])) runs[runs.length - 1].push(item);
    else runs.push([item]);
  }
  return runs;
}

function split(list: readonly Json[], body: Json, listKey: string): Split {
  const steps = list.map((message, index) => stepsOf(message, index, fieldsOf(body.tools), `${listKey}[${index}]`));
  const messages: Linked[] = steps.flat().flatMap((step) => step.messages);
  const isShown = (index: number): boolean => steps[index].some((step) => step.messages.length);
  const sources = new Map(list.map((message, index) => [message, index]));

  function join(compacted: readonly Linked[]): Json[] {
    const joined: Json[] = [];
    const runs = runsOf(compacted, (message) => message[STEP]?.index);
    const lastRuns = new Map(runs.map((run) => [run[0][STEP]?.index, run]));
    // A message with nothing for the model stays if the one before it does.
    const keepHiddenFrom = (first: number): void => {
      for (let index = first; index < list.length && !isShown(index); index++) joined.push(list[index]);
    };
    keepHiddenFrom(0);
    for (const run of runs) {
      const index = run[0][STEP]?.index ?? -1;
      const own = runsOf(run, (message) => message[STEP]).flatMap((each) => joinStep(each[0][STEP], each));
      const source = list[index] ?? { role: run[0].role };
      // Ids must differ, also between the halves of a message that now has another in its middle.
      const isNew = index < 0 || lastRuns.get(index) !== run;
      const shown = steps[index]?.flatMap((step) => (step.messages.length ? step.parts : []));
      const isSame = shown?.length === own.length && own.every((part, at) => part === shown[at]);
      joined.push(isSame ? source : { ...source, ...(isNew && { id: `contextfold-${joined.length}` }), parts: own });
      sources.set(joined[joined.length - 1], index);
      if (!isNew) keepHiddenFrom(index + 1);
    }
    return joined;
  }

  const origins = messages.map((message) => message[STEP]?.index ?? -1);
  return { messages, originals: list, origins, join, sourceOf: (message) => sources.get(message) ?? -1 };
}

export const aiSdkUi: Format = {
  ...aiSdk,
  exchange: undefined,
  name: 'ai-sdk-ui',
  split,
  readMessage(raw, path) {
    const message = aiSdk.readMessage(raw, path);
    const blocks = raw.content as Linked[];
    return {
      ...message,
      parts: message.parts.map((part) => (blocks[part.slot]?.[FIXED] ? { ...part, fixed: true } : part)),
    };
  },
  rewrite(message, changes) {
    const removed = new Set(changes.filter(({ text }) => text === undefined).map(({ part }) => part.slot));
    const kept = (message.raw.content as Linked[]).filter((_, slot) => !removed.has(slot));
    const edited = aiSdk.rewrite(message, changes);
    const content = (edited.content as Json[]).map((block, at) =>
      block === kept[at] ? block : { ...block, [PART]: kept[at][PART] },
    );
    return { ...edited, content };
  },
  appendText: (raw, text) => (raw.role === 'tool' ? appendToResult(aiSdkUi, raw, text) : aiSdk.appendText(raw, text)),
  // A UI message has no place for a marker of its own, and the SDK would put one on a tool part on both call and result.
  carryCacheMarker: undefined,
};
