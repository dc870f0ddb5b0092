// Seeded conversations that providers accept, with all that makes compaction go wrong.
import {
  assistant,
  call,
  compaction,
  document,
  exchange,
  image,
  result,
  serverSearch,
  system,
  text,
  thinking,
  times,
  unknown,
  user,
} from './conversation.ts';
import { createRandom } from './random.ts';
import { render } from './render.ts';
import { emoji, identifier, japanese, log, OUTPUTS, path, prose, sample, source } from './texts.ts';

const TOOLS = ['read_file', 'bash', 'grep', 'edit_file'];
/** A conversation has only some of these, so that no one of them hides the faults of the others. */
const TRAITS = (
  'parallel recurring mixed thinking media unknown cache system running approvals compaction open repeats ' +
  'structured echoes search chatty reminders counters heartbeats passages'
).split(' ');

class Generator {
  turns = [];
  #outputs = [];
  #running = [];
  #calls = 0;
  #markers = 0;

  constructor(format, random, traits) {
    this.format = format;
    this.random = random;
    this.traits = traits;
  }

  rolls(trait, share) {
    return this.traits.has(trait) && this.random.chance(share);
  }

  /** Numbered, so that no two speeches are equal by accident. */
  speech(most) {
    const { random } = this;
    const make = random.pick([prose, prose, prose, japanese, emoji]);
    return `(${this.turns.length}) ${make(random, random.int(1, most))}`;
  }

  cache() {
    if (this.#markers >= 3 || !this.rolls('cache', 0.2)) return undefined;
    return { type: 'ephemeral', ...(this.#markers++ < 2 && { ttl: '1h' }) };
  }

  output() {
    const { random } = this;
    if (this.#outputs.length && this.rolls('repeats', 0.45)) {
      const earlier = random.pick(this.#outputs);
      return random.chance(0.65) ? earlier : `${earlier}\n${identifier(random)} changed`;
    }
    if (random.chance(0.15)) return random.pick(['ok', 'Done.', '']);
    if (this.rolls('structured', 0.3)) {
      return { status: 'ok', rows: times(random.int(1, 40), (id) => ({ id, title: identifier(random) })) };
    }
    this.#outputs.push(random.pick(OUTPUTS)(random, random.chance(0.06) ? 250 : random.int(3, 50)));
    return this.#outputs.at(-1);
  }

  thoughts() {
    if (!this.rolls('thinking', 0.7)) return [];
    const { random } = this;
    const said = random.chance(0.25) ? '' : this.speech(4);
    return thinking(said, { redacted: random.chance(0.15), signed: !said || random.chance(0.85) });
  }

  extras() {
    return [
      ...(this.rolls('unknown', 0.08) ? [unknown(identifier(this.random))] : []),
      ...(this.rolls('search', 0.15) ? [serverSearch(`srv_${this.turns.length}`, identifier(this.random))] : []),
    ];
  }

  push(turn) {
    this.turns.push(this.rolls('unknown', 0.2) ? { ...turn, extra: { x_trace: this.turns.length } } : turn);
  }

  /** What the host says in the user's role. */
  reminder(share) {
    if (this.format === 'ollama' || !this.rolls('reminders', share)) return [];
    return `<system-reminder>${this.speech(4)}</system-reminder>`;
  }

  passages() {
    return this.rolls('passages', 0.5)
      ? `\n\n<context>\n${prose(this.random, this.random.int(8, 30))}\n</context>`
      : '';
  }

  heartbeat() {
    this.push(user('<heartbeat>Go through the checklist, and answer QUIET if nothing is due.</heartbeat>'));
    this.push(assistant('QUIET'));
  }

  /** A call that is written in the reply, and whose output comes back as user text. */
  textStep() {
    const { random } = this;
    const file = path(random);
    this.push(assistant(`${this.speech(3)}\n<read_file>\n<path>${file}</path>\n</read_file>`));
    this.push(user(`[read_file for '${file}'] Result:\n${source(random, random.int(3, 60))}`));
  }

  request() {
    const { random } = this;
    const attachment = random.chance(0.5) ? image() : document(prose(random, 20));
    const said = random.chance(0.1) ? 'yes' : this.speech(this.traits.has('chatty') ? 12 : 3);
    this.push(
      user(
        this.rolls('media', 0.3) ? attachment : [],
        text(said + this.passages(), { cache: this.cache() }),
        this.reminder(0.3),
        this.rolls('unknown', 0.08) ? unknown('sticker') : [],
      ),
    );
    if (this.rolls('mixed', 0.15)) this.push(user(this.speech(2)));
    this.instruction();
  }

  instruction() {
    if (this.format !== 'gemini' && this.rolls('system', 0.12)) this.push(system(this.speech(2)));
    else if (this.format !== 'gemini' && this.rolls('counters', 0.8))
      this.push(system(`${9000 - this.turns.length} tokens left`));
  }

  calls() {
    const { random } = this;
    const calls = times(this.rolls('parallel', 0.4) ? random.int(2, 4) : 1, (i) => {
      const id = this.traits.has('recurring') ? `call_${i}` : `toolu_${this.#calls++}`;
      const name = random.pick(TOOLS);
      const input = name === 'bash' ? { command: `make ${identifier(random)}` } : { path: path(random) };
      if (name === 'edit_file') input.content = source(random, random.int(1, 12));
      return call(id, name, input, { approval: this.rolls('approvals', 0.3) });
    });
    const said = random.chance(0.5) ? text(this.speech(8), { cache: this.cache() }) : [];
    this.push(assistant(this.thoughts(), this.extras(), said, calls));
    return calls;
  }

  step() {
    const { random } = this;
    const calls = this.calls();
    const late = random.chance(0.5) ? this.#running.splice(0) : [];
    const results = [...calls.map(({ id }) => id), ...late].map((id) => {
      const running = this.format === 'anthropic' && !this.traits.has('recurring') && this.rolls('running', 0.15);
      if (running) this.#running.push(id);
      const [error, split] = [random.chance(0.1), random.chance(0.15)];
      return result(id, this.output(), {
        error,
        split,
        running,
        image: this.rolls('media', 0.12),
        cache: this.cache(),
      });
    });
    this.push(user(results, this.rolls('mixed', 0.25) ? this.speech(2) : [], this.reminder(0.4)));
    this.instruction();
  }

  reply() {
    const said = this.speech(14);
    if (this.rolls('echoes', 0.4)) this.push(assistant(said));
    const summary = !this.#running.length && this.rolls('compaction', 0.12) ? compaction(this.speech(6)) : [];
    this.push(assistant(summary, this.thoughts(), this.extras(), said));
  }
}

/**
 * A request of about `steps` model turns. `having` names traits that it must have.
 * The other settings go to `render`.
 */
export function generate(format, seed, { steps = 16, having = [], ...settings } = {}) {
  const random = createRandom(seed);
  const chosen = TRAITS.filter((trait) => random.chance(0.4) || having.includes(trait));
  const generator = new Generator(format, random, new Set(chosen));
  const replyShare = generator.traits.has('chatty') ? random.pick([0.6, 1]) : 0.2;
  const callsInText = having.includes('text-calls') || (!having.length && random.chance(0.12));
  const head = {
    system: random.chance(0.7) ? prose(random, random.int(1, 12)) : undefined,
    tools: random.chance(0.5) ? [...TOOLS, ...(random.chance(0.5) ? ['recall_context'] : [])] : undefined,
    bare: random.chance(0.15) && !settings.model,
  };
  generator.request();
  for (let step = 0; step < steps; step++) {
    if (random.chance(replyShare)) {
      generator.reply();
      while (generator.rolls('heartbeats', 0.4)) generator.heartbeat();
      generator.request();
    } else if (callsInText) generator.textStep();
    else generator.step();
  }
  if (generator.rolls('open', 0.5)) generator.calls();
  else if (generator.rolls('open', 0.6)) generator.reply();
  return render(format, generator.turns, { ...head, ...settings });
}

/** `count` ordinary exchanges, each with its own log of about 15 tokens a line, to push earlier turns into the past. */
export const work = (count, { lines = 40, from = 0 } = {}) =>
  times(count, (i) =>
    exchange(`work_${from + i}`, 'bash', { command: `make step${from + i}` }, sample(log, lines, 1000 + from + i)),
  );
