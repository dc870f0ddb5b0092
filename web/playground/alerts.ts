import { byId, setText } from '../dom.ts';

/** Shows a message in one of the page's alerts, or hides the alert if there is none. */
export function showAlert(id: string, message?: string): void {
  const alert = byId(id);
  alert.hidden = !message;
  // An alert with buttons keeps its text in an element of its own.
  setText(alert.querySelector('span') ?? alert, message ?? '');
}

export function watchDismissals(): void {
  for (const button of document.querySelectorAll('.dismiss')) {
    button.addEventListener('click', () => showAlert(button.closest('.alert')?.id ?? ''));
  }
}
