import { type CallOptions, segment, type Transport } from './transport.ts';

/** A layer of policy in its JSON form: durations are milliseconds and sizes bytes. */
export type PolicyLayer = Record<string, unknown>;

export interface LayerCalls {
  get(options?: CallOptions): Promise<PolicyLayer>;
  /** Replaces the layer. It wins over the config files until it is deleted. */
  set(layer: PolicyLayer, options?: CallOptions): Promise<PolicyLayer>;
  delete(options?: CallOptions): Promise<void>;
}

export interface ConfigCalls {
  /** A queue's own layer. Setting it creates the queue. */
  queue(name: string): LayerCalls;
  /** What every queue inherits. */
  defaults: LayerCalls;
  alerts: LayerCalls;
}

export function configCalls({ request }: Transport): ConfigCalls {
  const at = (path: string): LayerCalls => ({
    get: (options) => request('GET', path, options),
    set: (body, options) => request('PUT', path, { ...options, body }),
    delete: (options) => request('DELETE', path, options),
  });
  return {
    queue: (name) => at(`/v1/queues/${segment(name)}/config`),
    defaults: at('/v1/defaults'),
    alerts: at('/v1/alerts/config'),
  };
}
