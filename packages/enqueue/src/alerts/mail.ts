import { mailOf } from '@stafett/core/alerts/message';
import { type AlertSettings, parseMailbox } from '@stafett/core/alerts/schema';
import { OperatorError } from '@stafett/core/log';
import type { Notification } from '@stafett/store/alerts/notifications';

export interface Mailbox {
  address: string;
  name: string;
}

export interface Mail {
  id: string;
  from: Mailbox;
  to: Mailbox[];
  subject: string;
  text: string;
}

/** Each address once, since SendGrid refuses a mail that repeats one. */
export function addressMail(settings: AlertSettings, { id, message, recipients }: Notification): Mail {
  const from = parseMailbox(settings.from ?? '');
  const listed = (recipients ?? settings.recipients ?? []).flatMap((text) => parseMailbox(text) ?? []);
  const to = [...new Map(listed.map((mailbox) => [mailbox.address.toLowerCase(), mailbox])).values()];
  if (!from) throw new OperatorError('Set alerts.from.');
  return { id, from, to, ...mailOf(message) };
}
