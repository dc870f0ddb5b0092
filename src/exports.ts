// What `contextfold` and `contextfold/lite` export besides the functions that count.
export { ContextfoldError, type ErrorCode } from './errors.ts';
export { setCacheSize } from './fold/cache.ts';
export type { FormatName } from './formats/format.ts';
export type { EngineName } from './kernels/kernels.ts';
export type { Budget } from './models/budget.ts';
export type { ModelInfo } from './models/model.ts';
export type { CompactOptions, PinCandidate, RecallOptions } from './options.ts';
export { recallTool } from './recall/tool.ts';
export type {
  Compacted,
  Edit,
  Floor,
  MessageScore,
  Passage,
  PassName,
  Protection,
  Recalled,
  Report,
  RequestCount,
  TokenBreakdown,
} from './report.ts';
export { containsMarker } from './text/markers.ts';
