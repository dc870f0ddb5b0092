/**
 * The first click of a double click may close a dialog or an alert, and the second then falls on whatever was beneath.
 * This stops that second click from doing anything.
 */
export function ignoreStrayClicks(): void {
  let first: EventTarget | null = null;
  const guard = (event: MouseEvent): void => {
    if (event.detail < 2) {
      first = event.target;
    } else if (event.target !== first && first instanceof Element && !first.checkVisibility()) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  document.addEventListener('click', guard, { capture: true });
}
