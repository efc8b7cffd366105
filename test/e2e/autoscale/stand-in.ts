// Stand-ins for RunPod and Vast.ai on loopback, with the paths, fields, paging and errors of each one's API reference.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { listenOnLoopback } from '../../support/ports.ts';

export const PROVIDER_KEY = 'provider-key-0123456789';
export type Operation = 'search' | 'create' | 'list' | 'destroy';
export type Reply = [status: number, body?: unknown];

export interface Rented {
  id: string;
  label: string;
  host: number;
  price: number;
  args: string[];
  env: Record<string, string>;
  stopped?: boolean;
  listedFrom: number;
  stop?(): unknown;
}

export interface StandInOptions {
  /** Starts the machine's container, and gives what ends it. */
  boot?(machine: Rented): () => unknown;
  /** Stands between a request and its effect. With no reply, the connection is cut. */
  intercept?(operation: Operation, act: () => Reply): Promise<Reply | undefined>;
  listLagMs?: number;
  /** Of a pod. */
  price?: number;
}

const strings = z.array(z.string());
const env = z.record(z.string(), z.string());
const POD_INPUT = z.strictObject({
  name: z.string().max(191),
  imageName: z.string(),
  computeType: z.enum(['GPU', 'CPU']),
  cloudType: z.enum(['SECURE', 'COMMUNITY']),
  gpuCount: z.int().min(1),
  gpuTypeIds: z.array(z.enum(['NVIDIA GeForce RTX 4090', 'NVIDIA A40', 'NVIDIA RTX A5000'])),
  gpuTypePriority: z.enum(['availability', 'custom']),
  allowedCudaVersions: strings.optional(),
  containerDiskInGb: z.int().optional(),
  volumeInGb: z.int(),
  volumeMountPath: z.string().optional(),
  minRAMPerGPU: z.int().optional(),
  minVCPUPerGPU: z.int().optional(),
  minDownloadMbps: z.number().optional(),
  ports: strings,
  dockerStartCmd: strings,
  env,
});
const ASK_INPUT = z.strictObject({
  image: z.string(),
  label: z.string().max(256),
  disk: z.number().min(8),
  runtype: z.literal('args'),
  cancel_unavail: z.boolean(),
  onstart: z.string().optional(),
  args: strings,
  env,
});

const OPERATORS = {
  eq: (value, wanted) => value === wanted,
  gte: (value, least) => value >= least,
  lte: (value, most) => value <= most,
  in: (value, list) => list.includes(value),
  notin: (value, list) => !list.includes(value),
};
const HOST = {
  ...{ gpu_name: 'RTX 4090', num_gpus: 1, verified: true, rentable: true, rented: false, geolocation: 'NO' },
  ...{ disk_space: 500, cpu_ram: 64_000, cpu_cores_effective: 16, inet_down: 900, cuda_max_good: 12.8 },
  duration: 30 * 24 * 3600,
};
/** Host 5 is the cheapest that suits. Host 4 suits, but is always taken between the search and the request. */
const OFFERS = [
  { dph_total: 0.1, gpu_name: 'RTX 3060' },
  { dph_total: 0.11, geolocation: 'CN' },
  { dph_total: 0.12, verified: false },
  { dph_total: 0.2 },
  ...[0.3, 0.35, 0.4, 0.45, 0.9].map((dph_total) => ({ dph_total })),
  { dph_total: 0.13, duration: 600 },
].map((offer, index) => ({ ...HOST, ...offer, id: 101 + index, machine_id: 1 + index }));

export async function startStandIn(type: 'runpod' | 'vastai', options: StandInOptions = {}) {
  // More than a page of them, and one from another install.
  const strangers = ['stafett-0123456789ab-gpu-0123456789ab', ...Array(26).fill('training')];
  const blank = { host: 99, price: 2, args: [], env: {}, listedFrom: 0 };
  const machines = new Map<string, Rented>(strangers.map((label, id) => [`${id}`, { ...blank, id: `${id}`, label }]));
  const made: Rented[] = [];
  const bodies = [];
  const ours = () => made.filter(({ id }) => machines.has(id));
  const listed = () => [...machines.values()].filter(({ listedFrom }) => listedFrom <= Date.now());
  let peak = 0;

  function add(given: Partial<Rented> & { label: string }): Rented {
    const machine = {
      ...blank,
      id: `${1000 + made.length}`,
      listedFrom: Date.now() + (options.listLagMs ?? 0),
      ...given,
    };
    machines.set(machine.id, machine);
    made.push(machine);
    peak = Math.max(peak, ours().length);
    if (given.args) machine.stop = options.boot?.(machine);
    return machine;
  }

  function remove(id: string): boolean {
    machines.get(id)?.stop?.();
    return machines.delete(id);
  }

  const podOf = ({ id, label, host, price, stopped }: Rented) => ({
    ...{ id, name: label, machineId: `host${host}`, costPerHr: String(price) },
    desiredStatus: stopped ? 'EXITED' : 'RUNNING',
    gpu: { count: 1, displayName: 'RTX 4090' },
  });
  const instanceOf = ({ id, label, host, price, stopped }: Rented) => ({
    ...{ id: Number(id), label, machine_id: host, dph_total: price, gpu_name: 'RTX 4090' },
    actual_status: stopped ? 'loading' : 'running',
    status_msg: stopped ? 'Error response from daemon: no such device' : null,
  });

  const routes: Record<string, [RegExp, Operation, (id: string, body, query: URLSearchParams) => Reply][]> = {
    runpod: [
      [/^GET \/v1\/pods$/, 'list', () => [200, listed().map(podOf)]],
      [/^DELETE \/v1\/pods\/(\w+)$/, 'destroy', (id) => (remove(id) ? [204] : [404, { error: 'pod not found' }])],
      [
        /^POST \/v1\/pods$/,
        'create',
        (_, body) => {
          const { data, error } = POD_INPUT.safeParse(body);
          if (error) return [400, { error: error.message }];
          const price = options.price ?? 0.5;
          return [201, podOf(add({ label: data.name, args: data.dockerStartCmd, env: data.env, price }))];
        },
      ],
    ],
    vastai: [
      [
        /^POST \/api\/v0\/bundles\/$/,
        'search',
        (_, { type: _type, order: _order, limit, allocated_storage: _disk, ...filters }) => {
          const fits = (offer) =>
            Object.entries(filters).every(([key, filter]) =>
              Object.entries(filter).every(([operator, value]) => OPERATORS[operator](offer[key], value)),
            );
          return [200, { offers: OFFERS.filter(fits).slice(0, limit) }];
        },
      ],
      [
        /^PUT \/api\/v0\/asks\/(\d+)\/$/,
        'create',
        (id, body) => {
          const { data, error } = ASK_INPUT.safeParse(body);
          if (error) return [400, { success: false, error: 'invalid_args', msg: error.message }];
          const { machine_id: host, dph_total: price } = OFFERS.find((offer) => offer.id === Number(id));
          if (host === 4) return [410, { success: false, error: 'no_such_ask', msg: 'no longer available' }];
          const machine = add({ label: data.label, args: data.args, env: data.env, host, price });
          return [200, { success: true, new_contract: Number(machine.id) }];
        },
      ],
      [
        /^GET \/api\/v1\/instances\/$/,
        'list',
        (_id, _body, query) => {
          const rest = listed().filter(({ id }) => Number(id) > Number(atob(query.get('after_token') ?? '') || -1));
          const page = rest.slice(0, Math.min(25, Number(query.get('limit') ?? 5)));
          const next_token = rest.length > page.length ? btoa(page.at(-1).id) : null;
          return [200, { success: true, instances: page.map(instanceOf), next_token }];
        },
      ],
      [
        /^DELETE \/api\/v0\/instances\/(\d+)\/$/,
        'destroy',
        (id) => (remove(id) ? [200, { success: true }] : [404, { success: false, error: 'no_such_instance' }]),
      ],
    ],
  };

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, 'http://127.0.0.1');
    const line = `${request.method} ${url.pathname}`;
    const sent = await text(request).catch(() => undefined);
    if (sent === undefined) return;
    const body = sent && JSON.parse(sent);
    if (body) bodies.push(body);
    const [pattern, operation, handle] = routes[type].find(([each]) => each.test(line)) ?? [];
    const act = () => handle(pattern.exec(line)[1], body, url.searchParams);
    const given = request.headers.authorization;
    let reply: Reply | undefined = [404, { error: 'no such route' }];
    if (given !== `Bearer ${PROVIDER_KEY}`) reply = [401, { error: `${given} is not valid` }];
    else if (handle) reply = options.intercept ? await options.intercept(operation, act) : act();
    if (reply) response.writeHead(reply[0], { 'content-type': 'application/json' }).end(JSON.stringify(reply[1]));
    else response.destroy();
  });
  const origin = `http://127.0.0.1:${await listenOnLoopback(server)}`;

  return {
    /** Its entry under `providers`. */
    settings: { type, api_key: 'env:PROVIDER_KEY', base_url: type === 'runpod' ? `${origin}/v1` : origin },
    made,
    bodies,
    add,
    ours,
    peak: () => peak,
    strangersAreWhole: () => strangers.every((_, id) => machines.has(`${id}`)),
    async stop() {
      server.close().closeAllConnections();
      await Promise.all(ours().map((machine) => machine.stop?.()));
    },
  };
}
