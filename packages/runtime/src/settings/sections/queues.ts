import { ROLES, setting } from '../declare.ts';
import * as rules from '../rules.ts';

export const queues = {
  config: setting({
    variable: 'STAFETT_CONFIG',
    rule: rules.anyText,
    meaning: 'A YAML file of queue policy, or a folder of them.',
    readers: ROLES,
    flags: [{ usage: '--config <path>' }],
  }),
  watch: setting({
    variable: 'STAFETT_WATCH',
    rule: rules.boolean,
    fallback: false,
    meaning: 'Reload that policy when it changes.',
    readers: ['enqueue'],
    flags: [{ usage: '--watch', sets: 'true' }],
  }),
  configRepo: setting({
    variable: 'STAFETT_CONFIG_REPO',
    rule: rules.anyText,
    meaning: 'A git repository to take the policy from.',
    readers: ROLES,
    flags: [{ usage: '--config-repo <url>' }],
    secret: true,
  }),
  configBranch: setting({
    variable: 'STAFETT_CONFIG_BRANCH',
    rule: rules.anyText,
    fallback: 'main',
    meaning: 'The branch of that repository.',
    readers: ROLES,
    flags: [{ usage: '--config-branch <name>' }],
  }),
  defaultMaxRetry: setting({
    variable: 'STAFETT_DEFAULT_MAX_RETRY',
    rule: rules.integer(0, 999_999),
    meaning: 'Retries after the first attempt. STAFETT_MAX_DELIVERY_ATTEMPTS wins over it.',
    readers: ROLES,
  }),
  defaultTtlCompleted: setting({
    variable: 'STAFETT_DEFAULT_TTL_COMPLETED',
    rule: rules.duration,
    shownDefault: '24h',
    meaning: 'How long succeeded and cancelled jobs are kept. 0 is for ever.',
    readers: ROLES,
  }),
  defaultTtlArchived: setting({
    variable: 'STAFETT_DEFAULT_TTL_ARCHIVED',
    rule: rules.duration,
    meaning: 'How long dead jobs are kept. 0 is until purged, which is the default but for 72h on a deployment queue.',
    readers: ROLES,
  }),
  defaultPendingTimeout: setting({
    variable: 'STAFETT_DEFAULT_PENDING_TIMEOUT',
    rule: rules.duration,
    shownDefault: '0',
    meaning: 'How long a due job may wait before it is dead. 0 is no limit.',
    readers: ROLES,
  }),
  defaultActiveTimeout: setting({
    variable: 'STAFETT_DEFAULT_ACTIVE_TIMEOUT',
    rule: rules.duration,
    shownDefault: '0',
    meaning: 'How long an attempt may run. 0 sets no limit of its own.',
    readers: ROLES,
  }),
};
