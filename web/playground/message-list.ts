import { whole } from '../../src/replay/wording.ts';
import { byId, element } from '../dom.ts';
import { FATES, messageRow, type Row, type TogglePin } from './message-row.ts';
import type { MessageView, Outcome } from './protocol.ts';
import { remote } from './remote.ts';

/** Rows are added this many at a time, which keeps the slider quick however long the conversation is. */
const PAGE = 200;
const MESSAGE_NUMBER = /^[m#](\d+)$/i;

/** The whole conversation as a gradient, with a band for each run of messages that share a fate. */
function overview(outcomes: readonly Outcome[]): string {
  const bands = outcomes.flatMap(({ fate }, index) =>
    fate === outcomes[index + 1]?.fate ? [] : `var(--${fate}) 0 ${(100 * (index + 1)) / outcomes.length}%`,
  );
  return `linear-gradient(to right, ${bands.join()})`;
}

export interface MessageList {
  reset(messages: readonly MessageView[]): void;
  /** Takes a later state of the same conversation, and keeps the search and the rows that still hold. `show` follows. */
  update(messages: readonly MessageView[]): void;
  /**
   * With `holdRows`, the same rows stay listed even if they no longer match the filter. That is for after a pin, so
   * that no other message slides under the pointer.
   */
  show(outcomes: readonly Outcome[], pins: readonly number[], holdRows: boolean): void;
  jumpTo(message: number): void;
}

export function messageList(togglePin?: TogglePin): MessageList {
  const list = byId('messages');
  const search = byId<HTMLInputElement>('search');
  let messages: readonly MessageView[] = [];
  let outcomes: readonly Outcome[] = [];
  let pins: readonly number[] = [];
  let rows: Row[] = [];
  /** The messages that match the search, if there is one. */
  let found: ReadonlySet<number> | undefined;
  /** The messages that match the search and the filter, newest first, and the part of them that is drawn. */
  let listed: number[] = [];
  let drawn = { from: 0, to: PAGE };

  const filters = Object.entries({ all: 'All', ...FATES }).map(([fate, name]) => {
    const radio = Object.assign(element('input'), { type: 'radio', name: 'filter', value: fate });
    const tally = element('span');
    const label = element('label', '', radio, `${name} `, tally);
    radio.addEventListener('change', startAfresh);
    byId('filters').append(label);
    const matches = (index: number): boolean =>
      (fate === 'all' || outcomes[index].fate === fate) && (found?.has(index) ?? true);
    return { fate, radio, tally, label, matches };
  });

  function select(): void {
    const { matches } = filters.find(({ radio }) => radio.checked) ?? filters[0];
    listed = [...outcomes.keys()].filter(matches).reverse();
    if (drawn.from >= listed.length) drawn = { from: 0, to: PAGE };
  }

  function draw(): void {
    for (const { fate, radio, tally, label, matches } of filters) {
      const count = [...outcomes.keys()].filter(matches).length;
      tally.textContent = whole(count);
      // Only chats have recalled messages.
      label.hidden = fate === 'recalled' && count === 0 && !radio.checked;
    }
    const nodes = listed.slice(drawn.from, drawn.to).map((index) => {
      rows[index] ??= messageRow(index, messages[index], togglePin);
      rows[index].show(outcomes[index], pins.includes(index));
      return rows[index].node;
    });
    // Rows that stay are not moved, since moving one would take the focus from it.
    const wanted = new Set<Element>(nodes);
    for (const child of [...list.children]) if (!wanted.has(child)) child.remove();
    nodes.forEach((node, place) => {
      if (!node.isConnected) place === 0 ? list.prepend(node) : nodes[place - 1].after(node);
    });
    byId('none').hidden = listed.length > 0;
    const older = listed.length - drawn.to;
    Object.assign(byId('newer'), { hidden: drawn.from === 0, textContent: `Show newer (${whole(drawn.from)} left)` });
    Object.assign(byId('older'), { hidden: older <= 0, textContent: `Show older (${whole(older)} left)` });
  }

  function refilter(): void {
    select();
    draw();
  }

  function startAfresh(): void {
    drawn = { from: 0, to: PAGE };
    refilter();
    byId('message-scroller').scrollTop = 0;
  }

  function clearFilters(): void {
    filters[0].radio.checked = true;
    search.value = '';
    found = undefined;
  }

  function jumpTo(message: number): void {
    if (!outcomes[message]) return;
    clearFilters();
    const from = Math.max(0, outcomes.length - 1 - message - PAGE / 2);
    drawn = { from, to: from + PAGE };
    refilter();
    rows[message].reveal();
  }

  /** Looks for what the search field holds, and then calls `redraw`, unless the field has changed meanwhile. */
  async function find(redraw: () => void): Promise<void> {
    const typed = search.value;
    const text = typed.trim();
    const number = MESSAGE_NUMBER.exec(text)?.[1];
    const hits = number ? [Number(number)] : text ? await remote('search', text) : undefined;
    if (search.value !== typed) return;
    found = hits && new Set(hits);
    // A message that is asked for by number is shown whatever became of it.
    if (number) filters[0].radio.checked = true;
    redraw();
  }

  search.addEventListener('input', () => find(startAfresh));
  search.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || !found) return;
    // Otherwise the key would go on to close the row that now has the focus.
    event.preventDefault();
    jumpTo(listed[0]);
  });
  byId('overview').addEventListener('click', ({ offsetX }) =>
    jumpTo(Math.floor((offsetX / byId('overview').offsetWidth) * outcomes.length)),
  );
  function extend(from: number, to: number, firstNew: number): void {
    drawn = { from: Math.max(0, from), to };
    draw();
    rows[listed[firstNew]].node.querySelector('summary')?.focus();
  }
  byId('older').addEventListener('click', () => extend(drawn.from, drawn.to + PAGE, drawn.to));
  byId('newer').addEventListener('click', () => extend(drawn.from - PAGE, drawn.to, drawn.from - 1));

  return {
    jumpTo,
    reset(next) {
      messages = next;
      outcomes = [];
      rows = [];
      clearFilters();
      startAfresh();
    },
    update(next) {
      const firstChanged = messages.findIndex(({ preview }, index) => preview !== next[index]?.preview);
      if (firstChanged >= 0) rows = rows.slice(0, firstChanged);
      messages = next;
      if (found) void find(refilter);
    },
    show(nextOutcomes, nextPins, holdRows) {
      outcomes = nextOutcomes;
      pins = nextPins;
      byId('overview').style.background = overview(outcomes);
      if (!holdRows) select();
      draw();
    },
  };
}
