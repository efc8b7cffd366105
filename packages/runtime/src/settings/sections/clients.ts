import { setting } from '../declare.ts';
import * as rules from '../rules.ts';

export const clients = {
  url: setting({
    variable: 'STAFETT_URL',
    rule: rules.baseUrl,
    fallback: 'http://127.0.0.1:8000',
    meaning: 'The API to call.',
    readers: ['remote', 'work'],
    flags: [{ usage: '--url <url>' }],
  }),
  workDir: setting({
    variable: 'STAFETT_WORK_DIR',
    rule: rules.anyText,
    meaning: 'Where a worker keeps its checkouts and virtualenvs.',
    readers: ['enqueue', 'work'],
  }),
  autoscale: setting({
    variable: 'STAFETT_AUTOSCALE',
    rule: rules.boolean,
    fallback: false,
    meaning: "Act on the queues' autoscale policy, which starts and stops workers.",
    readers: ['enqueue'],
  }),
};
