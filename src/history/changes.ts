// Policies describe what they want done to a block as data. This is the one place that does it.
import type { Block, Cause, Form, Span } from './block.ts';
import type { Window } from './window.ts';

export type Change =
  /** The block leaves the request. */
  | { readonly kind: 'remove'; readonly block: Block; readonly span: Span; readonly cause: Cause }
  /** The block takes a form that has lost something, unless that saves nothing. */
  | { readonly kind: 'shorten'; readonly block: Block; readonly form: Form }
  /** The block takes a form that has lost nothing. `isTidy` says that it needs no more cleaning. */
  | { readonly kind: 'rewrite'; readonly block: Block; readonly form: Form; readonly isTidy?: boolean }
  /** The block stands for an earlier result, whose text is `source`, and takes `form`. */
  | { readonly kind: 'restore'; readonly block: Block; readonly form: Form; readonly source: Form }
  /** The block is sent in this form for as long as another block shows the rest. */
  | { readonly kind: 'show'; readonly block: Block; readonly form: Form }
  /** The block loses what tied it to its reasoning. With `isPlain` it is then only text, and costs nothing more. */
  | { readonly kind: 'detach'; readonly block: Block; readonly isPlain?: boolean }
  /** The block loses the note of an earlier compaction. */
  | { readonly kind: 'unwrap'; readonly block: Block }
  /** Something of this message is missing and has no marker, so the note has to cover it. */
  | { readonly kind: 'omit'; readonly message: number };

/** The changes that remove some of a span's blocks, and have the note cover them. */
export function removals(span: Span, blocks: readonly Block[], cause: Cause): Change[] {
  const changes = blocks.map((block): Change => ({ kind: 'remove', block, span, cause }));
  if (blocks.length) changes.push({ kind: 'omit', message: span.unit.start });
  return changes;
}

/** Makes the changes. The window's size is out of date until it is measured again. */
export function applyChanges(window: Window, changes: readonly Change[]): void {
  if (!changes.length) return;
  const spans = new Set<Span>();
  for (const change of changes) {
    if (change.kind === 'omit') {
      window.omittedFrom = Math.min(window.omittedFrom ?? change.message, change.message);
      continue;
    }
    const { block } = change;
    switch (change.kind) {
      case 'remove':
        block.hasLeft = true;
        if (block.fromModel) window.firstRemoved = Math.min(window.firstRemoved, block.message);
        spans.add(change.span);
        window.removed.push({ block, cause: change.cause });
        break;
      case 'shorten':
        if (change.form.tokens >= block.own.tokens) break;
        block.full ??= block.own;
        block.own = block.shown = change.form;
        break;
      case 'rewrite':
        block.own = block.shown = change.form;
        block.isTidy ||= Boolean(change.isTidy);
        break;
      case 'restore':
        block.own = block.shown = change.form;
        block.restored = change.source;
        break;
      case 'show':
        block.shown = change.form;
        break;
      case 'detach':
        block.detached = true;
        if (change.isPlain) block.extra = 0;
        break;
      case 'unwrap':
        block.earlierNote = undefined;
    }
  }
  for (const { blocks } of spans) {
    let kept = 0;
    for (const block of blocks) if (!block.hasLeft) blocks[kept++] = block;
    blocks.length = kept;
  }
}
