import { test } from 'vitest';
import { decompressChecks } from './decompress-checks.ts';

test.each(Object.entries(decompressChecks))('decompress %s', (_, check) => check());
