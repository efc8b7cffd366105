import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Install, startInstall } from '../support/install.ts';
import { type Receiver, startReceiver } from '../support/receiver.ts';

const TEAM = 'token-of-the-team-admin-0123456789';
const ENV_SECRET = 'value-of-the-variable';
const VAULT_SECRET = 'value-of-the-vault-entry';
const FROM_ENV = { type: 'bearer', secret_ref: 'env:HOOK_TOKEN' };
const FROM_VAULT = { type: 'bearer', secret_ref: 'vault://shared/TOKEN' };
const DEPLOYMENT = { git_url: '/srv/tasks.git', branch: 'main', startup_cmd: 'run', startup_timeout_secs: 5 };

let install: Install;
/** The operator's receiver, and the queue admin's. Both are on the allowlist. */
let ours: Receiver;
let theirs: Receiver;

beforeAll(async () => {
  [ours, theirs] = await Promise.all([startReceiver(), startReceiver()]);
  install = await startInstall({
    env: {
      STAFETT_CALLBACK_ALLOWLIST: `${ours.url},${theirs.url}`,
      STAFETT_SECRET_ENV_ALLOWLIST: 'HOOK_*',
      STAFETT_VAULT_MASTER_KEY: randomBytes(32).toString('base64'),
      HOOK_TOKEN: ENV_SECRET,
    },
    tokens: `principals: [{name: team, token: ${TEAM}, grants: [{queue: "team-*", role: admin}]}]`,
    config: `queues: {team-file: {callback: {url: "${ours.url}", auth: ${JSON.stringify(FROM_ENV)}}}}`,
  });
  await asRoot('POST', '/v1/vaults', { name: 'shared' });
  await asRoot('PUT', '/v1/vaults/shared/entries/TOKEN', { value: VAULT_SECRET });
});
afterAll(() => Promise.all([install?.stop(), ours?.stop(), theirs?.stop()]));

const path = (queue) => `/v1/queues/${queue}/config`;
const asTeam = async (method, to, body?) => (await install.api(method, to, { body, token: TEAM })).status;
async function asRoot(method, to, body?) {
  const { status, text } = await install.api(method, to, { body });
  expect(status, text).toBeLessThan(300);
}

async function deliver(queue, receiver, job = {}) {
  const { id } = await install.submit({ queue, payload: 1, ...job }, { token: TEAM });
  await install.waitForJob(id);
  return receiver.requestsFor(id)[0];
}

test("a queue's admin cannot name a secret, even one on the allowlist", async () => {
  const layers = [
    { callback: { url: theirs.url, auth: FROM_ENV } },
    { callback: { url: theirs.url, auth: FROM_VAULT } },
    { callback: { url: theirs.url, auth: { ...FROM_VAULT, type: 'header', header: 'x-key' } } },
    { callback: { url: theirs.url, auth: { ...FROM_VAULT, type: 'none' } } },
    { signing: { secret_ref: FROM_ENV.secret_ref } },
    { deployment: DEPLOYMENT },
    { deployment: { ...DEPLOYMENT, vaults: ['shared'] } },
    { deployment: { ...DEPLOYMENT, git_token: FROM_VAULT.secret_ref } },
    { workers: true, autoscale: {} },
    { alerts: { muted: true } },
  ];
  for (const layer of layers) expect(await asTeam('PUT', path('team-new'), layer), JSON.stringify(layer)).toBe(403);
  expect(await asTeam('PUT', '/v1/defaults', { callback: { auth: FROM_ENV } })).toBe(403);
  expect(await asTeam('GET', path('team-new'))).toBe(404);
});

test('may tune a queue that has a secret, and cannot move its callback', async () => {
  const callback = { url: ours.url, auth: FROM_ENV };
  expect(await asTeam('PUT', path('team-file'), { callback, retry: { max_attempts: 2 } })).toBe(200);
  for (const changed of [{ url: theirs.url }, { url: `${ours.url}/echo` }, { auth: FROM_VAULT }, { auth: null }]) {
    expect(await asTeam('PUT', path('team-file'), { callback: { ...callback, ...changed } })).toBe(403);
  }
  expect(await asTeam('POST', '/v1/jobs', { queue: 'team-file', url: theirs.url })).toBe(422);
  expect((await deliver('team-file', ours)).headers.authorization).toBe(`Bearer ${ENV_SECRET}`);
});

test("cannot delete the operator's override to bring back a secret that it took away", async () => {
  await asRoot('PUT', path('team-file'), { callback: { url: theirs.url } });
  expect(await asTeam('DELETE', path('team-file'))).toBe(403);
});

test('cannot take over a removed queue that has a secret', async () => {
  await asRoot('PUT', path('team-old'), { callback: { url: ours.url, auth: FROM_VAULT } });
  await install.submit({ queue: 'team-old', delay_seconds: 3600 });
  await asRoot('DELETE', path('team-old'));
  for (const auth of [FROM_VAULT, null]) {
    expect(await asTeam('PUT', path('team-old'), { callback: { url: theirs.url, auth } })).toBe(403);
  }
});

test('cannot change the code or the sub-queues of a deployment that reads a vault', async () => {
  const deployment = { ...DEPLOYMENT, vaults: ['shared'] };
  await asRoot('PUT', path('team-code'), { deployment });
  expect(await asTeam('PUT', path('team-code'), { deployment, priority: 2 })).toBe(200);
  expect(await asTeam('PUT', path('team-code'), { deployment: { ...deployment, branch: 'mine' } })).toBe(403);
  expect(await asTeam('PUT', path('team-code'), { deployment, sub_queues: [{ name: 'mine' }] })).toBe(403);
});

test("a credential in defaults reaches no callback of a queue admin's, old or new", async () => {
  const callback = { url: theirs.url };
  expect(await asTeam('PUT', path('team-early'), { callback })).toBe(201);
  await asRoot('PUT', '/v1/defaults', { callback: { auth: FROM_VAULT } });
  expect(await asTeam('PUT', path('team-late'), { callback })).toBe(403);
  expect(await asTeam('PUT', path('team-early'), { callback: { ...callback, auth: { type: 'bearer' } } })).toBe(422);
  await asRoot('PUT', path('team-early'), { callback, priority: 2 });

  // Its delivery also shows that the deliverer has seen the new defaults.
  await asRoot('PUT', path('team-given'), { callback: { url: ours.url } });
  expect((await deliver('team-given', ours)).headers.authorization).toBe(`Bearer ${VAULT_SECRET}`);
  expect((await deliver('team-early', theirs)).headers.authorization).toBeUndefined();
});

test("a reference in a job's header is only text", async () => {
  await asTeam('PUT', path('team-urls'), {});
  const headers = { authorization: FROM_ENV.secret_ref, 'x-key': FROM_VAULT.secret_ref };
  expect((await deliver('team-urls', theirs, { url: theirs.url, headers })).headers).toMatchObject(headers);
});

test("no secret reached the admin's receiver, an answer or a log", async () => {
  const answers = await Promise.all(['/v1/queues', '/v1/jobs', '/v1/audit'].map((to) => install.api('GET', to)));
  const sent = theirs.requests.flatMap(({ rawHeaders, text }) => [...rawHeaders, text]);
  const seen = [...sent, ...answers.map(({ text }) => text), install.logs()].join('\n');
  expect(seen).toContain('team-given');
  for (const secret of [ENV_SECRET, VAULT_SECRET]) expect(seen).not.toContain(secret);
});
