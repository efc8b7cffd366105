import { SMTPServer } from 'smtp-server';
import type { Json } from '../../support/api.ts';
import { listenOnLoopback } from '../../support/ports.ts';

export interface ReceivedMail {
  from: string;
  to: string[];
  user: string | undefined;
  secure: boolean;
  header(name: string): string | undefined;
  text: string;
}

export interface MailServerOptions {
  /** With none, the server offers no STARTTLS. */
  tls?: { cert: string; key: string };
  implicitTls?: boolean;
  /** With none, it takes mail from anybody. */
  password?: string;
  /** A reply code refuses the recipient. */
  onRecipient?(address: string): number | undefined;
}

export type MailServer = Awaited<ReturnType<typeof startMailServer>>;

/** A real SMTP server on loopback, which keeps what it is given. */
export async function startMailServer({ tls, implicitTls, password, onRecipient }: MailServerOptions = {}) {
  const mails: ReceivedMail[] = [];
  const logins: string[] = [];
  const refusal = (responseCode: number) => Object.assign(new Error('Refused here'), { responseCode });
  const smtp = new SMTPServer({
    ...(tls ? { cert: tls.cert, key: tls.key } : { disabledCommands: ['STARTTLS'] }),
    secure: implicitTls,
    authOptional: !password,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth(auth: Json, _session: Json, done: Json) {
      logins.push(auth.username);
      done(auth.password === password ? null : refusal(535), { user: auth.username });
    },
    onRcptTo({ address }: Json, _session: Json, done: Json) {
      const code = onRecipient?.(address);
      done(code ? refusal(code) : null);
    },
    async onData(stream: Json, { envelope, user, secure }: Json, done: Json) {
      const raw = Buffer.concat(await stream.toArray()).toString();
      const head = raw.slice(0, raw.indexOf('\r\n\r\n'));
      mails.push({
        from: envelope.mailFrom.address,
        to: envelope.rcptTo.map(({ address }: Json) => address),
        user,
        secure,
        header: (name) => new RegExp(`^${name}: *(.*)`, 'im').exec(head.replace(/\r\n[ \t]+/g, ' '))?.[1],
        text: raw.slice(head.length + 4).replaceAll('=\r\n', ''),
      });
      done();
    },
  });
  // A client that distrusts the certificate hangs up in the handshake.
  smtp.on('error', () => undefined);
  const port = await listenOnLoopback(smtp.server);
  return { port, mails, logins, stop: () => new Promise((resolve) => smtp.close(resolve)) };
}
