import { byId } from '../dom.ts';
import { showAlert } from './alerts.ts';

/** Resolves to whether the conversation could be read. If not, the cause is in the alert that `alertId` names. */
type Open = (name: string, file: Blob | undefined, alertId: string) => Promise<boolean>;

export const SAMPLE = 'Sample: a coding agent at work';
const TYPED_INTO = ['text', 'search', 'number'];
const PASTED = 'Pasted conversation';

/** Wires up each way of giving the page a conversation: the file picker, a drop, a paste, and the sample. */
export function watchSources(open: Open): void {
  const picker = byId<HTMLInputElement>('file');
  const dialog = byId<HTMLDialogElement>('paste-dialog');
  const pasted = byId<HTMLTextAreaElement>('pasted');
  const openFile = (file: File | undefined): unknown => file && open(file.name, file, 'error');
  const openSample = (): unknown => open(SAMPLE, undefined, 'error');

  byId('sample').addEventListener('click', openSample);
  byId('open').addEventListener('click', () => picker.click());
  picker.addEventListener('change', () => {
    openFile(picker.files?.[0]);
    // Otherwise choosing the same file again, once it has been corrected, would do nothing.
    picker.value = '';
  });

  byId('paste').addEventListener('click', () => {
    showAlert('paste-error');
    dialog.showModal();
    pasted.select();
  });
  byId('paste-cancel').addEventListener('click', () => dialog.close());
  byId('paste-load').addEventListener('click', async () => {
    if (await open(PASTED, new Blob([pasted.value]), 'paste-error')) dialog.close();
  });
  document.addEventListener('paste', ({ target, clipboardData }) => {
    const isTyping = dialog.open || (target instanceof HTMLInputElement && TYPED_INTO.includes(target.type));
    if (isTyping || !clipboardData) return;
    if (clipboardData.files.length > 0) openFile(clipboardData.files[0]);
    else void open(PASTED, new Blob([clipboardData.getData('text')]), 'error');
  });

  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false;
  document.addEventListener('dragover', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add('dropping');
  });
  document.addEventListener('dragleave', () => document.body.classList.remove('dropping'));
  document.addEventListener('drop', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove('dropping');
    dialog.close();
    openFile(event.dataTransfer?.files[0]);
  });
}
