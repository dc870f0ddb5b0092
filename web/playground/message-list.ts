import { whole } from '../../src/replay/wording.ts';
import { byId, element } from '../dom.ts';
import { messageRow, type Row } from './message-row.ts';
import type { MessageView, Outcome } from './protocol.ts';

/** Rows are added this many at a time, which keeps the slider quick however long the conversation is. */
const PAGE = 200;

const FILTERS: Record<string, (outcome: Outcome) => boolean> = {
  All: () => true,
  Kept: ({ fate }) => fate === 'kept',
  Shortened: ({ fate }) => fate === 'shortened',
  Removed: ({ fate }) => fate === 'removed',
};

const COLOURS: Record<Outcome['fate'], string> = {
  kept: 'accent',
  shortened: 'amber',
  removed: 'line',
};

/** The whole conversation as a gradient, with a band for each run of messages that share a fate. */
function overview(outcomes: readonly Outcome[]): string {
  const bands = outcomes.flatMap(({ fate }, index) =>
    fate === outcomes[index + 1]?.fate ? [] : `var(--${COLOURS[fate]}) 0 ${(100 * (index + 1)) / outcomes.length}%`,
  );
  return `linear-gradient(to right, ${bands.join()})`;
}

export interface MessageList {
  reset(messages: readonly MessageView[]): void;
  show(outcomes: readonly Outcome[], pins: ReadonlySet<number>): void;
}

export function messageList(togglePin: (message: number) => void): MessageList {
  const list = byId('messages');
  const more = byId('more');
  let messages: readonly MessageView[] = [];
  let outcomes: readonly Outcome[] = [];
  let pins: ReadonlySet<number> = new Set();
  let rows: Row[] = [];
  let filter = FILTERS.All;
  let limit = PAGE;

  const tallies = Object.entries(FILTERS).map(([name, matches]) => {
    const radio = Object.assign(element('input'), { type: 'radio', name: 'filter', checked: matches === filter });
    const tally = element('span');
    radio.addEventListener('change', () => {
      filter = matches;
      limit = PAGE;
      draw();
    });
    byId('filters').append(element('label', '', radio, `${name} `, tally));
    return { tally, matches };
  });

  function draw(): void {
    for (const { tally, matches } of tallies) tally.textContent = whole(outcomes.filter(matches).length);
    const matching = [...outcomes.keys()].filter((index) => filter(outcomes[index])).reverse();
    const nodes = matching.slice(0, limit).map((index) => {
      rows[index] ??= messageRow(messages[index], () => togglePin(index));
      rows[index].show(outcomes[index], pins.has(index));
      return rows[index].node;
    });
    // Rows that stay are not moved, since moving one would take the focus from it.
    const wanted = new Set<Element>(nodes);
    for (const child of [...list.children]) if (!wanted.has(child)) child.remove();
    nodes.forEach((node, place) => {
      if (!node.isConnected) place === 0 ? list.prepend(node) : nodes[place - 1].after(node);
    });
    byId('none').hidden = matching.length > 0;
    more.hidden = matching.length <= limit;
    more.textContent = `Show more (${whole(matching.length - nodes.length)} left)`;
  }

  more.addEventListener('click', () => {
    limit += PAGE;
    draw();
    list.children[limit - PAGE].querySelector('summary')?.focus();
  });

  return {
    reset(next) {
      messages = next;
      outcomes = [];
      rows = [];
      limit = PAGE;
      list.replaceChildren();
    },
    show(nextOutcomes, nextPins) {
      outcomes = nextOutcomes;
      pins = nextPins;
      byId('overview').style.background = overview(outcomes);
      draw();
    },
  };
}
