import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/clients/*.test.ts'], fileParallelism: false, hookTimeout: 900_000, testTimeout: 180_000 },
});
