// Writes the site that the Worker serves, to build/web/.
import { build } from 'esbuild';

await build({
  bundle: true,
  format: 'esm',
  minify: true,
  target: 'es2023',
  logLevel: 'warning',
  loader: { '.html': 'copy', '': 'copy' },
  outdir: 'build/web',
  entryPoints: [
    { in: 'web/playground/index.html', out: 'index' },
    { in: 'examples/chat/index.html', out: 'chat/index' },
  ],
});
