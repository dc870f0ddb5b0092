import fc from 'fast-check';
import { expect, it } from 'vitest';
import { maskSecrets, withoutSecrets } from '../../src/text/secrets.ts';

const NAMES =
  `--password --token --api-key Cookie: cookie: ?sig &key <password> ;Pwd ;Password ;AccountKey .env .env.local
  API_KEY SECRET TOKEN PASS PASSWORD PASSWD PASSPHRASE DB_PWD CREDENTIAL CREDENTIALS SECRET_KEY_BASE password passwd
  passphrase secret apiKey access-key auth_key token Bearer Basic curl https://ann -----BEGIN`.split(/\s+/);
const SIGNS = ['', ' ', '=', ':', ': ', ' = ', '="', '": "', String.raw`\": \"`, "': '", ' id=', ':3:A=', ' x -u ann:'];
const PREFIXES = `sk- rk_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxa- xoxb- xoxp- xoxr- xoxs- AKIA AIza hf_ npm_
  eyJmadeUp12.`.split(/\s+/);
const VALUES = ['madeUpWord', 'madeUp1234madeUp5678madeUp9012madeUp', 'madeUpXY'.repeat(8), ' PRIVATE KEY-----abc'];
const EDGES = ['', ' ', '\n', '\t', '→', String.raw`\n`, '\r\n', '"', '@host'];

it('masks the same with its quick test as without', () => {
  const oneOf = (list) => fc.constantFrom(...list);
  const named = fc.tuple(oneOf(NAMES), oneOf(SIGNS)).map((pair) => pair.join(''));
  const opening = fc.oneof({ arbitrary: named, weight: 12 }, oneOf(PREFIXES), fc.constant(''));
  const texts = fc.sample(fc.tuple(oneOf(EDGES), opening, oneOf(VALUES), oneOf(EDGES)), { seed: 14, numRuns: 30_000 });
  const secrets = texts.map((pieces) => pieces.join('')).filter((text) => maskSecrets(text) !== text);
  expect(secrets.length).toBeGreaterThan(3000);
  expect(secrets.filter((text) => withoutSecrets(text) !== maskSecrets(text))).toEqual([]);
});
