import { OperatorError } from '@stafett/core/log';
import { formatPath } from '@stafett/core/policy/faults';
import type { Layer } from '@stafett/core/policy/layer';
import type { Block } from '@stafett/core/policy/schema';
import { referencesIn } from '@stafett/core/policy/secrets';
import { createSecrets } from '@stafett/engine/policy/secrets';
import type { ApiDependencies } from '@stafett/http/api';

/** The warnings travel in a header, and some proxies take only 4 KiB of those. */
const MOST_WARNINGS = 5;
const LONGEST_WARNING = 400;

/**
 * Says which secrets of a layer that was just saved cannot be read. They are not refused, because a program may save
 * the policy first and the secret next. A variable is reported only when it is new, since `deliver` may well have it.
 */
export async function unresolvedSecrets(
  dependencies: ApiDependencies,
  block: Block,
  layer: Layer,
  before = {},
): Promise<string[]> {
  const secrets = createSecrets(dependencies);
  const known = new Set(referencesIn(block, before).map(({ reference }) => reference));
  const checks = referencesIn(block, layer).flatMap(({ path, reference }) => {
    const isVariable = reference.startsWith('env:');
    if (isVariable && known.has(reference)) return [];
    const note = isVariable ? ' Only enqueue was checked: ignore this if deliver uses the secret, and has it.' : '';
    return { path, note, read: (): Promise<unknown> => secrets.resolve(reference) };
  });
  for (const vault of layer.deployment?.vaults ?? []) {
    checks.push({ path: ['deployment', 'vaults'], note: '', read: () => secrets.readVault(vault) });
  }

  const warnings: string[] = [];
  for (const { path, note, read } of checks) {
    try {
      await read();
    } catch (error) {
      // The policy is saved, so a database that fails now must not turn the answer into an error.
      if (!(error instanceof OperatorError)) break;
      const warning = `${formatPath(path)}: ${error.message}${note}`;
      if (warnings.push(warning.replace(/[^ -~]/g, '?').slice(0, LONGEST_WARNING)) === MOST_WARNINGS) break;
    }
  }
  return warnings;
}
