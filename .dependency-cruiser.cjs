// Holds the direction of imports. docs/code-map.md says what each layer is for.

/** Each folder or file of src/ may import only from those before it. */
const LAYERS = [
  ...['errors', 'kernels', 'tokens'],
  ...['json', 'text', 'excerpts'],
  ...['models', 'formats', 'report', 'options', 'described-options', 'counting'],
  'history',
  ...['salience', 'passes', 'ledger', 'recall'],
  ...['fold', 'api', 'exports', 'index', 'lite'],
  ...['state', 'summaries', 'billing', 'replay', 'input'],
  ...['adapters', 'conversation', 'worker', 'cli'],
];

const pathOf = (names) => `^src/(${names.join('|')})(/|\\.ts$)`;

module.exports = {
  forbidden: [
    ...LAYERS.slice(0, -1).map((layer, at) => ({
      name: `${layer}-imports-a-later-layer`,
      severity: 'error',
      from: { path: pathOf([layer]) },
      to: { path: pathOf(LAYERS.slice(at + 1)) },
    })),
    { name: 'in-no-layer', severity: 'error', from: {}, to: { path: '^src/', pathNot: pathOf(LAYERS) } },
    { name: 'files-in-a-circle', severity: 'error', from: {}, to: { circular: true } },
    { name: 'folders-in-a-circle', severity: 'error', scope: 'folder', from: {}, to: { circular: true } },
  ],
  // TypeScript 7 has no compiler API. This parser sees imports of types too.
  options: { parser: 'swc', includeOnly: '^src/', tsPreCompilationDeps: true },
};
