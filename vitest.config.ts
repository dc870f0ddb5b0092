import { cloudflareTest } from '@cloudflare/vitest-pool-workers';
import { defineConfig } from 'vitest/config';

process.env.WRANGLER_SEND_METRICS = 'false';
process.env.CLOUDFLARE_CF_FETCH_ENABLED = 'false';

// These have commands of their own.
const exclude = ['test/{browser,package,load,bench,clients}/**'];
const testTimeout = 60_000;

const bindings = {
  CONTEXTFOLD_KEYS: 'test-key-a,test-key-b',
  // No test may reach a real provider.
  CONTEXTFOLD_ANTHROPIC_URL: '',
  CONTEXTFOLD_OPENAI_URL: '',
  CONTEXTFOLD_GEMINI_URL: '',
  CONTEXTFOLD_SUMMARISER: 'extractive',
};

export default defineConfig({
  test: {
    silent: 'passed-only',
    projects: [
      {
        test: {
          name: 'node',
          include: ['test/**/*.test.ts'],
          exclude: [...exclude, '**/*.workerd.test.ts'],
          testTimeout,
          hookTimeout: testTimeout,
        },
      },
      {
        plugins: [cloudflareTest({ wrangler: { configPath: './wrangler.toml' }, miniflare: { bindings } })],
        test: { name: 'workerd', include: ['test/**/*.{workerd,shared}.test.ts'], exclude, testTimeout },
      },
    ],
  },
});
