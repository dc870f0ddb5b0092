// The flags that `serve` and `wrap` share.
import { booleanFlag, COMPACT_FLAGS, type Flags } from '../flags.ts';

// The others describe one request, and a proxy takes many.
const { budget, clientLimit, modelInfo, counter, pinTools, pinFiles, notices, disable, recent, keep } = COMPACT_FLAGS;

export const PROXY_FLAGS = {
  budget: { ...budget, help: 'Tokens for the whole input, a share of the window such as 60%, or auto (the default).' },
  clientLimit,
  observe: { help: 'Send requests unchanged, and only record what compaction would have saved.' },
  summarise: { help: "Have the conversation's own model write a summary at each cut." },
  recall: booleanFlag('Whether the model can look up what a cut removed. True by default.'),
  cacheMarkers: { value: 'LIFETIME', help: 'Add cache markers of 5m or 1h to requests for Claude that have none.' },
  modelInfo,
  counter,
  pinTools,
  pinFiles,
  notices,
  disable,
  recent,
  keep,
} satisfies Flags;

export const STATE_FLAG = {
  state: { value: 'DIRECTORY', help: "Where data is kept. By default, your system's place for application data." },
} satisfies Flags;
