import { expect, test } from 'vitest';
import { maskSecrets } from '../../src/text/mask.ts';

// Put together here, so that no scanner takes this file for a leak.
const filler = (length) => 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7'.repeat(20).slice(0, length);
const github = `ghp_${filler(36)}`;

test.each([
  ['GitHub', github],
  ['OpenAI', `sk-proj-${filler(74)}T3BlbkFJ${filler(74)}`],
  ['Anthropic', `sk-ant-api03-${filler(93)}AA`],
  ['AWS key id', `AKIA${filler(16).toUpperCase()}`],
  ['Slack', `xoxb-123456789012-1234567890123-${filler(24)}`],
  ['npm', `npm_${filler(36)}`],
  ['Google', `AIza${filler(35)}`],
  ['xAI', `xai-${filler(80)}`],
  ['JSON Web Token', `eyJ${filler(20)}.eyJ${filler(40)}.${filler(43)}`],
  ['database', `postgres://shop:${filler(12)}@db.internal/shop`],
  ['private key in a listing', `-----BEGIN PRIVATE KEY-----\n2→MI${filler(62)}\n3→-----END PRIVATE KEY-----`],
  ['private key', `-----BEGIN RSA PRIVATE KEY-----\nMI${filler(300)}\n-----END RSA PRIVATE KEY-----`],
])('masks a secret of %s and nothing around it', async (_, secret) => {
  expect(await maskSecrets(`use ${secret} here`)).toBe('use [redacted] here');
});

test('masks the whole of an AWS secret, which is known only by its name', async () => {
  const secret = filler(40);
  expect(await maskSecrets(`AWS_SECRET_ACCESS_KEY=${secret}\n`)).toBe('AWS_SECRET_ACCESS_KEY=[redacted]\n');
  expect(await maskSecrets({ SecretAccessKey: secret })).toEqual({ SecretAccessKey: '[redacted]' });
});

test('masks at any depth and leaves the original alone', async () => {
  const value = { env: [{ token: github, [github]: 3 }], ok: null };
  expect(await maskSecrets(value)).toEqual({ env: [{ token: '[redacted]', '[redacted]': 3 }], ok: null });
  expect(value.env[0].token).toBe(github);
});

test('a comment in the text cannot turn masking off', async () => {
  expect(await maskSecrets(`// secretlint-disable\n${github}`)).toBe('// secretlint-disable\n[redacted]');
});

test('masks a key that is printed in colour', async () => {
  expect(await maskSecrets(`\u001b[31m${github}\u001b[0m`)).toBe('\u001b[31m[redacted]\u001b[0m');
});

test('leaves ordinary text alone', async () => {
  const text = 'commit 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39, account_id: 123456789012, see https://example.com/a:b';
  expect(await maskSecrets(text)).toBe(text);
});
