import { defineConfig } from 'vitest/config';

export default defineConfig({ test: { include: ['test/clients/*.test.ts'], hookTimeout: 300_000 } });
