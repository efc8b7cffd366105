export type { AuditEntry, AuditPage, AuditQuery, Identity, Vault, VaultEntry } from './access.ts';
export { type Client, createClient } from './client.ts';
export type { PolicyLayer } from './config.ts';
export { type ProblemDocument, StafettError } from './error.ts';
export { type RawJson, rawJson } from './raw-json.ts';
export { enqueue, type SqlConnection } from './transaction.ts';
export type { CallOptions, ClientOptions, RequestOptions } from './transport.ts';
export type * from './types.ts';
export { type ReceivedHeaders, verify } from './verify.ts';
