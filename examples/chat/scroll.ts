// Keeps the end of a scrolling box in view as its content or its size changes, unless the reader has scrolled up.

/** Within this many pixels of the end, the reader counts as being there. */
const NEAR = 30;

export interface Follower {
  toEnd(): void;
  /** Makes a change to the content, and follows it if the reader was following. */
  around(change: () => void): void;
}

export function follow(box: HTMLElement): Follower {
  let isFollowing = true;
  let top = 0;

  /** The end also moves out of view when the box gets smaller, so only scrolling up counts as leaving it. */
  function notePlace(): void {
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR;
    isFollowing = isAtEnd || (isFollowing && box.scrollTop >= top);
    top = box.scrollTop;
  }

  function toEnd(): void {
    box.scrollTop = box.scrollHeight;
    notePlace();
  }

  function around(change: () => void): void {
    notePlace();
    change();
    if (isFollowing) toEnd();
  }

  box.addEventListener('scroll', notePlace);
  new ResizeObserver(() => around(() => {})).observe(box);
  return { toEnd, around };
}
