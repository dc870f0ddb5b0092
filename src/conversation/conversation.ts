import { type Api, createApi } from '../api.ts';
import { ContextfoldError } from '../errors.ts';
import type { Json } from '../formats/format.ts';
import type { RecallOptions } from '../options.ts';
import type { Recalled } from '../report.ts';
import type { Tokenizer } from '../tokens/tokenizer.ts';
import { type Appended, append } from './append.ts';
import { bringBackPins, type CompactionResult, compactNow } from './compaction/compact.ts';
import { type CompactionContext, type Counted, counted } from './compaction/context.ts';
import { lacksPin } from './compaction/originals.ts';
import { importLog } from './import-log.ts';
import { plainJson } from './log/codec.ts';
import type { ConversationEvent, Owner, ReplaceEvent } from './log/events.ts';
import { isLive } from './log/lease.ts';
import { Log } from './log/log.ts';
import { mustExist, revisionOf, type State } from './log/state.ts';
import { viewId } from './log/unanswered.ts';
import {
  type AppendOptions,
  type CompactionOptions,
  type ConversationOptions,
  checkAppendOptions,
  checkCompactionOptions,
  checkConversationOptions,
  checkHistoryOptions,
  checkLogOptions,
  checkPosition,
  type HistoryOptions,
  type LogOptions,
} from './options.ts';
import { prepareView } from './prepare.ts';
import { recallFrom } from './recall.ts';
import type { LogPage, Prepared, Status, View } from './results.ts';
import { rewind, setPin, undo } from './revise.ts';
import { type OpenTurn, runTurn } from './turn.ts';
import { bodyOf, isWhole, loadView } from './view.ts';

const LEASE_MS = 30_000;
const PAGE_EVENTS = 1000;

/** An append-only log of one conversation, and the view of it that the model sees. Make one with `openConversation`. */
export class Conversation {
  readonly #log: Log;
  readonly #api: Api;
  readonly #tokenizer: Tokenizer;
  readonly #options: ConversationOptions;
  readonly #leaseMs: number;
  #turn: OpenTurn | undefined;

  constructor(tokenizer: Tokenizer, options: ConversationOptions) {
    this.#options = checkConversationOptions(options);
    this.#log = new Log(this.#options.store, this.#options.json ?? plainJson, this.#options.maxReadLength);
    this.#api = createApi(tokenizer);
    this.#tokenizer = tokenizer;
    this.#leaseMs = this.#options.leaseMs ?? LEASE_MS;
  }

  /** Appends an array of messages, or a request body, whose other fields are kept for the view. All or nothing. */
  async append(messages: object, options?: AppendOptions): Promise<Appended> {
    const { format = this.#options.format, ...rest } = checkAppendOptions(options);
    return append(this.#log, messages, { ...rest, format });
  }

  /** What the model sees, as it stands. */
  async view<Body = Json>(): Promise<View<Body>> {
    return this.#log.read(async (state) => {
      const view = await loadView(this.#log, mustExist(state));
      return this.#handOut<Body>(counted(this.#tokenizer, this.#options, state, view));
    });
  }

  /** The view, compacted first if it is near the budget. Call it before each request to the model. */
  async prepare<Body = Json>(options?: CompactionOptions): Promise<Prepared<Body>> {
    const turn = this.#turn;
    const context = this.#context(options, { kind: 'turn', turn: turn?.id ?? null });
    const signals = [context.signal ?? [], turn?.signal ?? []].flat();
    const { snapshot, compactions, floor, error } = await prepareView({ ...context, signal: AbortSignal.any(signals) });
    const fits = snapshot.tokens <= snapshot.budget;
    return {
      ...this.#handOut<Body>(snapshot),
      fits,
      compactions,
      ...(!fits && { floor }),
      ...(error && { error }),
    };
  }

  /** Replaces the head of the view with a summary, as one transaction. The conversation must be idle. */
  async compact(options?: CompactionOptions): Promise<CompactionResult> {
    return compactNow({ ...this.#context(options, { kind: 'manual' }), usualBudget: this.#options.budget });
  }

  /** Runs `work` as an open turn. Meanwhile manual compactions get `busy`, and those of `prepare` end with the turn. */
  async turn<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    return runTurn(this.#log, this.#leaseMs, async (turn) => {
      this.#turn = turn;
      try {
        return await work();
      } finally {
        if (this.#turn === turn) this.#turn = undefined;
      }
    });
  }

  /** Takes back the latest compaction. Messages that came after it stay. */
  async undo(): Promise<Status> {
    return this.#statusOf(await undo(this.#log));
  }

  /** Keeps the first `length` messages, and the compactions that stand for none of the rest. The log keeps all. */
  async rewind(length: number): Promise<Status> {
    checkPosition('length', length);
    return this.#statusOf(await rewind(this.#log, length));
  }

  /** Keeps a message word for word through every compaction. One that has been compacted comes back. */
  async pin(index: number): Promise<Status> {
    checkPosition('index', index);
    const state = await setPin(this.#log, index, true);
    const latest = state.replacement && (await this.#log.event<ReplaceEvent>(state.replacement.seq));
    if (!latest || !lacksPin(state, latest)) return this.#statusOf(state);
    // The options of that compaction may have been given for the one call, so the log is asked for what they led to.
    const { budget, usualBudget, pinned } = latest;
    const context = this.#context({ budget, requestedBy: 'pin' }, { kind: 'manual' });
    await bringBackPins({ ...context, usualBudget, pinned }).catch(async (error) => {
      await setPin(this.#log, index, false);
      throw error;
    });
    return this.status();
  }

  async unpin(index: number): Promise<Status> {
    checkPosition('index', index);
    return this.#statusOf(await setPin(this.#log, index, false));
  }

  /** The original behind a reference such as `m12`, or the passages that best match some words. */
  async recall(referenceOrQuery: string, options?: RecallOptions): Promise<Recalled> {
    return this.#log.read((state) => recallFrom(this.#log, this.#api, mustExist(state), referenceOrQuery, options));
  }

  /** The original messages, compacted or not. */
  async history(options?: HistoryOptions): Promise<Json[]> {
    const { from = 0, to = Number.POSITIVE_INFINITY } = checkHistoryOptions(options);
    const stored = await this.#log.read((state) => this.#log.history(state, from, Math.min(to, state.length)));
    return stored.map(({ message }) => message);
  }

  /** One small read, so it is cheap to ask again after an await whether a compaction is running. */
  async status(): Promise<Status> {
    return this.#statusOf(await this.#log.state());
  }

  async log(options?: LogOptions): Promise<LogPage> {
    const { from = 0, limit = PAGE_EVENTS } = checkLogOptions(options);
    return this.#log.read(async (state) => {
      const events = await this.#log.events(from, Math.min(from + limit, mustExist(state).events));
      const next = from + events.length;
      return { version: state.version, events, ...(next < state.events && { next }) };
    });
  }

  /** Appends the events of a page of another conversation's log, to restore it or move it to this store. */
  async importLog(events: readonly ConversationEvent[]): Promise<void> {
    await importLog(this.#log, events);
  }

  /** Removes the log and every message in it, for good. */
  async delete(): Promise<void> {
    await this.#log.clear();
  }

  #context(options: CompactionOptions | undefined, owner: Owner): CompactionContext {
    const given = Object.entries(checkCompactionOptions(options)).filter(([, value]) => value !== undefined);
    const { budget, ...rest }: CompactionOptions = { ...this.#options, ...Object.fromEntries(given) };
    if (budget === undefined) {
      throw new ContextfoldError('invalid_option', 'missing; a compaction needs a number of tokens, or `auto`', {
        path: 'budget',
      });
    }
    return {
      ...rest,
      budget,
      owner,
      log: this.#log,
      api: this.#api,
      tokenizer: this.#tokenizer,
      leaseMs: this.#leaseMs,
    };
  }

  #handOut<Body>({ state, view, tokens }: Counted): View<Body> {
    const sources = view.messages.map(({ index }) => index);
    const summary = view.replacement?.summary;
    return {
      body: bodyOf(view) as Body,
      format: state.format,
      sources,
      shortened: view.messages.flatMap(({ index, entry }) => (index >= 0 && !isWhole(entry) ? index : [])),
      recalled: [...new Set(view.recalls.flatMap(({ quoted }) => quoted))].sort((a, b) => a - b),
      tokens,
      id: viewId(state),
      revision: revisionOf(state),
      ...(summary !== undefined && { summary }),
    };
  }

  async #statusOf({ events, length, pins, replacement, compaction, turn }: State): Promise<Status> {
    const open = compaction && {
      id: compaction.id,
      owner: compaction.owner,
      requestedBy: compaction.requestedBy,
      abandoned: !(await isLive(this.#log, compaction)),
    };
    return {
      exists: events > 0,
      length,
      events,
      pins,
      compacted: replacement !== null,
      ...(open && { compaction: open }),
      ...(turn && (await isLive(this.#log, turn)) && { turn: turn.id }),
    };
  }
}
