// A long list of buttons as one stop for the Tab key. The arrow keys, Home and End move within it.

/** Returns what to call when the list's buttons have changed. */
export function oneTabStop(list: HTMLElement): () => void {
  const buttons = (): HTMLButtonElement[] => [...list.querySelectorAll<HTMLButtonElement>('button:not([hidden])')];

  function update(): void {
    const all = buttons();
    const stop = all.find((button) => button === document.activeElement) ?? all.at(-1);
    for (const button of all) button.tabIndex = button === stop ? 0 : -1;
  }

  list.addEventListener('focusin', update);
  list.addEventListener('keydown', (event) => {
    const all = buttons();
    const at = all.indexOf(event.target as HTMLButtonElement);
    const moves: Record<string, number> = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: all.length - 1 };
    if (!(event.key in moves)) return;
    event.preventDefault();
    all[moves[event.key]]?.focus();
  });
  return update;
}
