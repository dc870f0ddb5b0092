export type ErrorCode =
  // Bad input.
  | 'invalid_json'
  | 'invalid_request'
  | 'invalid_option'
  | 'too_large'
  | 'too_deep'
  | 'not_found'
  | 'conflict'
  // Access to the Worker.
  | 'not_configured'
  | 'unauthorized'
  | 'rate_limited'
  | 'upstream'
  // A stored conversation's compaction.
  | 'busy'
  | 'cancelled'
  | 'changed'
  | 'summary'
  | 'commit'
  | 'persistence';

const BRAND = Symbol.for('contextfold.error');

/** The one error that Contextfold throws. Its message names the cause and never quotes conversation text. */
export class ContextfoldError extends Error {
  override readonly name = 'ContextfoldError';
  readonly code: ErrorCode;
  /** Where in the input the fault lies, such as `messages[3].content` or `budget`. Empty for the input as a whole. */
  readonly path: string;

  constructor(code: ErrorCode, message: string, details: { path?: string; cause?: unknown } = {}) {
    super(details.path ? `${details.path}: ${message}` : message, { cause: details.cause ?? message });
    this.code = code;
    this.path = details.path ?? '';
    Object.defineProperty(this, BRAND, { value: true });
  }

  /** Like `instanceof`, but also true of an error from another copy of the package. */
  static is(error: unknown): error is ContextfoldError {
    return typeof error === 'object' && error !== null && BRAND in error;
  }
}
