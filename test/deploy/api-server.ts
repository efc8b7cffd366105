import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { createAuthority } from '../support/certificates.ts';
import { createFolder, startChild } from '../support/child.ts';
import { freePort } from '../support/ports.ts';
import { until } from '../support/until.ts';

export interface ApiServer {
  kubeconfig: string;
  stop(): Promise<void>;
}

/** A real Kubernetes API on loopback. It validates and admits objects; with no node, no pod runs. */
export async function startApiServer(etcdProgram: string, serverProgram: string): Promise<ApiServer> {
  const folder = createFolder();
  const file = (name: string, text: string | Buffer) => {
    writeFileSync(join(folder.path, name), text);
    return join(folder.path, name);
  };
  const authority = await createAuthority();
  const { certFile, keyFile } = authority.issue();
  const token = randomBytes(16).toString('hex');
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const accountKey = file('accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
  const [etcdUrl, peerUrl] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;

  const etcd = startChild(etcdProgram, [
    `--data-dir=${join(folder.path, 'etcd')}`,
    `--listen-client-urls=${etcdUrl}`,
    `--advertise-client-urls=${etcdUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    '--unsafe-no-fsync',
  ]);
  const server = startChild(serverProgram, [
    `--etcd-servers=${etcdUrl}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=10.96.0.0/24',
    `--tls-cert-file=${certFile}`,
    `--tls-private-key-file=${keyFile}`,
    `--token-auth-file=${file('tokens.csv', `${token},admin,1,system:masters\n`)}`,
    '--service-account-issuer=https://kubernetes.test',
    `--service-account-key-file=${accountKey}`,
    `--service-account-signing-key-file=${accountKey}`,
  ]);
  const stop = async () => {
    await Promise.all([server.kill(), etcd.kill()]);
    folder.remove();
  };

  const dispatcher = new Agent({ connect: { ca: authority.ca } });
  try {
    const isReady = async () => {
      const answer = await request(`${url}/readyz`, { dispatcher, headers: { authorization: `Bearer ${token}` } });
      return (await answer.body.text()) === 'ok';
    };
    await until(isReady, { timeoutMs: 150_000, intervalMs: 250 });
  } catch (cause) {
    await stop();
    throw new Error(`The API server did not start:\n${server.logs().slice(-4000)}`, { cause });
  } finally {
    await dispatcher.close();
  }

  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': authority.caFile } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace: 'hooks' } }],
    'current-context': 'test',
  };
  return { kubeconfig: file('kubeconfig', JSON.stringify(kubeconfig)), stop };
}
