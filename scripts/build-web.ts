// Bundles what runs in a browser, once the library is in dist/: the site that the Worker serves, into build/web/, and
// the self-contained modules that need no bundler, into dist/browser/.
import { type BuildOptions, build } from 'esbuild';

const shared: BuildOptions = {
  bundle: true,
  format: 'esm',
  minify: true,
  target: 'es2023',
  logLevel: 'warning',
};

const site = build({
  ...shared,
  outdir: 'build/web',
  // The example is a package of its own, so it cannot reach this one by name until it is installed there.
  alias: { 'contextfold/conversation/lite': './dist/conversation/lite.js' },
  loader: { '.html': 'copy', '.svg': 'copy', '': 'copy' },
  entryPoints: {
    _headers: 'web/_headers',
    icon: 'web/icon.svg',
    index: 'web/playground/index.html',
    style: 'web/playground/style.css',
    main: 'web/playground/main.ts',
    worker: 'web/playground/worker.ts',
    'live/index': 'web/live/index.html',
    'live/style': 'web/live/style.css',
    // Beside the worker, which it finds by its own address.
    live: 'web/live/main.ts',
    'stats/index': 'web/stats/index.html',
    'stats/style': 'web/stats/style.css',
    'stats/main': 'web/stats/main.ts',
    'chat/icon': 'examples/chat/icon.svg',
    'chat/index': 'examples/chat/index.html',
    'chat/style': 'examples/chat/style.css',
    'chat/main': 'examples/chat/main.ts',
  },
});

const modules = build({
  ...shared,
  outdir: 'dist/browser',
  // A module script is always read as UTF-8, whatever the page or the server says.
  charset: 'utf8',
  entryPoints: {
    contextfold: 'dist/index.js',
    'contextfold-lite': 'dist/lite.js',
    'contextfold-kernels': 'dist/kernels/index.js',
    'contextfold-conversation-lite': 'dist/conversation/lite.js',
  },
});

// esbuild has already printed what went wrong.
await Promise.all([site, modules]).catch(() => process.exit(1));
