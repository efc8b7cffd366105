import type { Method } from '@stafett/core/job/job';
import { NEEDS_HTTP2 } from '@stafett/core/network/attempt-errors';
import type { Dispatcher } from 'undici';
import { ANSWER_LIMIT, type Connection, disguiseContinue } from './connection.ts';
import { type Dialling, STEPS } from './dial.ts';
import type { Addresses } from './dns.ts';
import { certificateFailure, type Failure, failure, isTlsError, suggestsCertificate, unsafeUrl } from './failure.ts';
import type { Guard } from './guard.ts';
import type { Network } from './network.ts';
import type { Route } from './route.ts';

export interface Request {
  method: Method;
  /** Names and values in turn. */
  headers: string[];
  body: Buffer;
}

export interface Answer {
  status: number;
  /** The first value under a lower-case name, or an empty string. */
  header(name: string): string;
  /** As much of the body as was kept. */
  body: Buffer;
  /** Whether that is all of it. */
  complete: boolean;
}

export interface Timeouts {
  connectMs: number;
  /** For each read or write. */
  idleMs: number;
  totalMs: number;
}

/** The status has decided. The body is worth a short wait, to keep the socket and to show why a request failed. */
const BODY_WAIT_MS = 1000;
/**
 * A longer body is written in pieces, so that a slow reader can be told from a stalled one. This is one TLS record: a TLS
 * socket keeps buffers as large as its largest write for as long as it is open.
 */
const WRITE_SIZE = 16 * 1024;
/** undici keeps a body that it is handed whole until the answer ends. Up to this size, that is worth the quicker write. */
const WHOLE_BODY = 4096;
/** A close that crossed our request shows within a round trip. Counted in ticks, since a stalled process reads nothing. */
const RESEND_TICKS = 3;
/** Beside an answer that takes this long, a handshake costs nothing, and thousands of idle connections cost memory. */
const SLOW_TICKS = 10;
/** Enough for a 4 KiB excerpt in any charset or compression. */
const FAILURE_BYTES = 16 * 1024;
const FINAL_STATUS = /^HTTP\/1\.[01] ([2-9]\d\d)\s/;
/** The header of a SETTINGS or GOAWAY frame, with which an HTTP/2 server begins (RFC 9113, sections 3.4 and 4.1), in hex. */
const HTTP2_FRAME = /^0000..0[47]0{10}/;
const STATUS_BYTES = 'HTTP/1.1 200 '.length;

type AnswerHeaders = Record<string, string | string[] | undefined>;

/** One request and its answer. undici calls the `onRequest…` and `onResponse…` methods. */
export class Exchange implements Dispatcher.DispatchHandler {
  /** Never rejects. */
  readonly result: Promise<Answer | Failure>;
  /** Undefined once the exchange is over. */
  private resolve: ((result: Answer | Failure) => void) | undefined;
  private timer: NodeJS.Timeout;
  private readonly deadline: number;
  /** When the present wait runs out. Moving it costs nothing, since the timer only looks at it when it fires. */
  private waitUntil: number;
  private checked: Addresses | undefined;
  private dialling: Dialling | undefined;
  private connection: Connection | undefined;
  private ticksConnected = 0;
  private writingPieces = false;
  private received = 0;
  /** How the answer begins, in case the parser gives up on its headers. */
  private opening = '';
  private status = 0;
  private headers: AnswerHeaders | undefined;
  private readonly chunks: Buffer[] = [];
  private bodyBytes = 0;

  constructor(
    private readonly network: Network,
    private readonly route: Route,
    /** Dropped, with its body, once it cannot have to be written again. */
    private request: Request | undefined,
    private readonly timeouts: Timeouts,
    /** How much of a 2xx answer's body to wait for and keep. */
    private readonly successBytes: number,
  ) {
    this.result = new Promise((resolve) => {
      this.resolve = resolve;
    });
    const now = performance.now();
    const { connectMs, idleMs, totalMs } = timeouts;
    this.deadline = now + totalMs;
    this.waitUntil = now + connectMs;
    this.timer = setTimeout(Exchange.tick, Math.min(BODY_WAIT_MS, connectMs, idleMs, totalMs), this);
    const { guard } = route;
    if (guard) {
      network.lookup(route.hostname).then(
        (found) => this.check(guard, found),
        (error) => this.fail(failure('DNS_ERROR', error)),
      );
    } else this.begin();
  }

  abort(): void {
    this.fail(failure('TIMEOUT', `given up while ${this.activity()}`));
  }

  holdsBody(): boolean {
    return (
      this.request !== undefined ||
      (this.connection !== undefined && (this.writingPieces || this.connection.socket.writableLength > 0))
    );
  }

  /** Never sleeps for longer than the shortest wait that could begin meanwhile. */
  private static tick(exchange: Exchange): void {
    const left = Math.min(exchange.waitUntil, exchange.deadline) - performance.now();
    const { connectMs, idleMs } = exchange.timeouts;
    if (exchange.connection && ++exchange.ticksConnected === RESEND_TICKS) exchange.request = undefined;
    if (left <= 0) exchange.fail(failure('TIMEOUT', `timed out while ${exchange.activity()}`));
    else
      exchange.timer = setTimeout(Exchange.tick, Math.ceil(Math.min(left, BODY_WAIT_MS, connectMs, idleMs)), exchange);
  }

  private activity(): string {
    if (!this.connection) return this.dialling?.step() ?? 'looking up the name';
    if (this.received > 0) return 'reading the answer';
    return this.connection.socket.writableLength > 0 ? 'sending the request' : 'waiting for an answer';
  }

  private check(guard: Guard, found: Addresses): void {
    const late = found.late?.then((more) => {
      const refusal = guard.refusal(more);
      if (refusal && !this.connection) this.fail(unsafeUrl(refusal));
      return refusal ? { addresses: [] } : more;
    });
    this.checked = { addresses: found.addresses, late };
    const refusal = guard.refusal(found);
    if (refusal) this.fail(unsafeUrl(refusal));
    else if (this.resolve) this.begin();
  }

  private begin(): void {
    const idle = this.network.pool.take(this.route);
    if (idle) this.write(idle);
    else this.connect();
  }

  private connect(): void {
    const dialling = this.network.dial(this.route, this.checked);
    this.dialling = dialling;
    dialling.socket
      .then((socket) => {
        if (this.resolve) this.write(this.network.pool.adopt(this.route, socket));
        else socket.destroy();
        this.request = undefined;
      })
      .catch((error) => {
        const overCertificate =
          dialling.step() === 'negotiating TLS' && suggestsCertificate(error, this.route.identity);
        this.fail(
          overCertificate
            ? certificateFailure(error, false, this.route.identity)
            : failure(STEPS[dialling.step()], error),
        );
      });
  }

  private write(connection: Connection): void {
    this.connection = connection;
    this.progress();
    const { method, headers, body } = this.request as Request;
    const long = body.length > WHOLE_BODY;
    connection.client.dispatch(
      {
        method,
        path: this.route.path,
        headers: long ? [...headers, 'content-length', String(body.length)] : headers,
        // undici documents and takes an iterable, which its types leave out.
        body: long ? (this.pieces(body) as unknown as Buffer) : body,
        blocking: false,
      },
      this,
    );
  }

  /** Not a generator, since a finished one still holds its arguments. */
  private pieces(body: Buffer): Iterable<Buffer> {
    const left: Buffer[] = [];
    this.writingPieces = true;
    for (let start = 0; start < body.length; start += WRITE_SIZE) left.push(body.subarray(start, start + WRITE_SIZE));
    const next = (): IteratorResult<Buffer> => {
      this.progress();
      const value = left.shift();
      this.writingPieces = value !== undefined;
      return value ? { value } : { value, done: true };
    };
    return { [Symbol.iterator]: () => ({ next }) };
  }

  private progress(): void {
    if (this.status === 0 || this.wantsBody()) this.waitUntil = performance.now() + this.timeouts.idleMs;
  }

  private wantsBody(): boolean {
    return this.successBytes > 0 && this.status >= 200 && this.status < 300;
  }

  /** A body that is wanted may be framed in chunks of one byte, each of which takes six. */
  private pastLimit(): boolean {
    return this.received >= ANSWER_LIMIT + (this.wantsBody() ? 6 * this.successBytes : 0);
  }

  onBytes(chunk: Buffer): void {
    if (this.pastLimit()) this.fail(failure('TRANSPORT_ERROR', 'no final status in the first 64 KiB'));
    if (this.received < STATUS_BYTES) this.opening += chunk.toString('latin1', 0, STATUS_BYTES);
    this.received += chunk.length;
    if (this.status === 0) disguiseContinue(chunk);
    this.progress();
  }

  /** The request is about to be written. Whatever came before is no answer to it. */
  onRequestStart(): void {
    if (this.connection) this.connection.reader = this;
  }

  onResponseStart({ rawHeaders }: Dispatcher.DispatchController, status: number, headers: AnswerHeaders): void {
    // undici made this array during the previous answer. If it has grown old, it keeps its buffers until a full collection.
    if (Array.isArray(rawHeaders)) rawHeaders.length = 0;
    if (status < 200) return;
    this.status = status;
    this.headers = headers;
    this.waitUntil = performance.now() + Math.min(BODY_WAIT_MS, this.timeouts.idleMs);
    this.progress();
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    if (this.bodyBytes < this.keptBytes()) this.chunks.push(chunk);
    this.bodyBytes += chunk.length;
    if (this.pastLimit() || (this.wantsBody() && this.bodyBytes > this.successBytes)) this.abort();
  }

  onResponseEnd(): void {
    const connection = this.detach();
    if (this.ticksConnected >= SLOW_TICKS) connection?.socket.destroy();
    else if (connection) this.network.pool.release(connection);
    this.settle(this.answered(true));
  }

  onResponseError(_: unknown, error: Error): void {
    if (this.request && !this.dialling && this.received === 0) {
      // The peer closed the socket while it lay idle, and its close crossed our request.
      this.detach()?.socket.destroy();
      this.waitUntil = performance.now() + this.timeouts.connectMs;
      this.connect();
    } else if (this.received === 0 && this.dialling?.askedForCertificate()) {
      // A server may judge our certificate after the handshake, and then close without a word.
      this.fail(certificateFailure(error, true, this.route.identity));
    } else if (HTTP2_FRAME.test(Buffer.from(this.opening, 'latin1').toString('hex'))) {
      this.fail(failure('TRANSPORT_ERROR', NEEDS_HTTP2));
    } else {
      // A receiver that said 200 has the job, however sloppy the headers after it.
      if (this.received < ANSWER_LIMIT) this.status ||= Number(FINAL_STATUS.exec(this.opening)?.[1] ?? 0);
      // TLS 1.3 lets a server refuse the handshake after the client thinks it done.
      this.fail(failure(isTlsError(error) ? 'TLS_ERROR' : 'TRANSPORT_ERROR', error));
    }
  }

  private keptBytes(): number {
    return this.status < 300 ? this.successBytes : FAILURE_BYTES;
  }

  private answered(ended: boolean): Answer {
    const { status, headers, bodyBytes } = this;
    const body = Buffer.concat(this.chunks, Math.min(bodyBytes, this.keptBytes()));
    const header = (name: string) => [headers?.[name]].flat()[0] ?? '';
    return { status, header, body, complete: ended && body.length === bodyBytes };
  }

  /** Ends the exchange early. A status that has come stands, whatever went wrong after it. */
  private fail(reason: Failure): void {
    if (!this.resolve) return;
    this.dialling?.cancel();
    this.detach()?.socket.destroy();
    this.settle(this.status === 0 ? reason : this.answered(false));
  }

  private detach(): Connection | undefined {
    const { connection } = this;
    if (connection) connection.reader = undefined;
    this.connection = undefined;
    return connection;
  }

  private settle(result: Answer | Failure): void {
    clearTimeout(this.timer);
    this.resolve?.(result);
    this.resolve = undefined;
    this.request = undefined;
  }
}
