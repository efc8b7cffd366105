import { OperatorError } from '@stafett/core/log';
import { mergePatch } from '@stafett/core/policy/edits';
import { unmasked } from '@stafett/core/policy/masks';
import { isBlock, outlineOf } from '@stafett/core/policy/outline';
import { type Block, jsonForm, yamlForm } from '@stafett/core/policy/schema';
import { withUnits } from '@stafett/core/policy/units';
import { readYaml } from '@stafett/core/policy/yaml';
import { repeatedKey } from '@stafett/core/text/repeated-key';
import { invalid, readJson, refuseUnstorable } from '@stafett/http/input';
import { Problem } from '@stafett/http/problem';
import type { Context } from 'hono';
import { parsePolicy, refuseFaults } from './checks.ts';

/** Every process holds all policy in memory, so one layer is kept far below the limit of a request. */
const MAX_LAYER_BYTES = 64 * 1024;
const tooLarge = () => new Problem('PAYLOAD_TOO_LARGE', 'A policy is 64 KiB at most.');

/** The body of a PUT or a PATCH, not yet checked against the policy's keys. */
export interface PolicyDocument {
  value: Record<string, unknown>;
  /** YAML has units, and JSON has milliseconds and bytes. */
  isYaml: boolean;
  isPatch: boolean;
}

export const isYaml = (mediaType = '') => /^(application|text)\/(x-)?yaml\b/i.test(mediaType);

export function readDocument(c: Context, bytes: Buffer): PolicyDocument {
  if (bytes.length > MAX_LAYER_BYTES) throw tooLarge();
  // A PUT replaces everything, so a body that went missing must not pass for an empty policy.
  if (bytes.length === 0) throw new Problem('MALFORMED_JSON', 'The request has no body. Send {} for an empty policy.');
  const yaml = isYaml(c.req.header('content-type'));
  const value = yaml ? fromYaml(bytes) : readJson(bytes);
  if (!isBlock(value)) {
    throw invalid('INVALID_CONFIG', [{ path: '', message: 'must be an object; send {} for an empty policy' }]);
  }
  refuseUnstorable(value);
  const repeated = !yaml && repeatedKey(bytes.toString());
  if (repeated) refuseFaults([{ path: repeated, message: 'is given twice' }]);
  return { value, isYaml: yaml, isPatch: c.req.method === 'PATCH' };
}

function fromYaml(bytes: Buffer): unknown {
  try {
    return readYaml(bytes, 'policy').value;
  } catch (error) {
    if (!(error instanceof OperatorError)) throw error;
    throw new Problem('INVALID_CONFIG', error.message.replace(/^policy:(\d+)/, 'Line $1'));
  }
}

/** The layer that a document asks for, given the one that is stored. */
export function layerFrom({ value, isYaml, isPatch }: PolicyDocument, block: Block, stored: object = {}): object {
  const sent = block === 'alerts' ? unmasked(value, stored) : { value };
  refuseFaults(sent.faults ?? []);
  const outline = outlineOf(jsonForm[block]);
  const whole = isPatch ? mergePatch(isYaml ? withUnits(stored, outline) : stored, sent.value, outline) : sent.value;
  const layer = parsePolicy<object>((isYaml ? yamlForm : jsonForm)[block], whole);
  // Patches add up, and YAML's aliases multiply, so a small body can still ask for a large layer.
  if ((isPatch || isYaml) && Buffer.byteLength(JSON.stringify(layer)) > MAX_LAYER_BYTES) throw tooLarge();
  return layer;
}
