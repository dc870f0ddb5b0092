export interface Progress {
  show(text: string): void;
  clear(): void;
}

type Output = Pick<NodeJS.WriteStream, 'write' | 'isTTY' | 'columns'>;

const CLEAR_LINE = '\r\u001b[K';

/** Says nothing during a short run. On a terminal it then keeps one line up to date; a log gets a line now and then. */
export function progressLine(output: Output, now: () => number = Date.now): Progress {
  const interval = output.isTTY ? 200 : 3000;
  let due = now() + interval;
  let isShowing = false;
  return {
    show(text) {
      if (now() < due) return;
      due = now() + interval;
      isShowing = output.isTTY;
      output.write(output.isTTY ? CLEAR_LINE + text.slice(0, output.columns - 1) : `${text}\n`);
    },
    clear() {
      if (isShowing) output.write(CLEAR_LINE);
      isShowing = false;
    },
  };
}
