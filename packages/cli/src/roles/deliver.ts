import { startAlertWebhook } from '@stafett/deliver/alerts';
import { startDeliver } from '@stafett/deliver/service';
import { checkConfigSecrets } from '@stafett/store/policy/config-secrets';
import type { RoleProcess } from './process.ts';

export async function startDelivering(role: RoleProcess): Promise<void> {
  await checkConfigSecrets(role.settings, role.env);
  role.keep(await startDeliver(role));
  role.keep(startAlertWebhook(role));
}
