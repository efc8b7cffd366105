/** A sub-queue, as it competes for slots. */
export interface Contender {
  readonly queueName: string;
  readonly subQueue: string;
  weight: number;
  strict: boolean;
  /** The slots that it holds. */
  busy: number;
  /** Its turns so far, each counted as one over its weight. The lowest goes next. */
  pass: number;
}

export interface Priorities {
  /** Whose turn it is, of those that could use one of the `slots` now. */
  choose<C extends Contender>(contenders: readonly C[], slots: number): C | undefined;
  charge(contender: Contender): void;
  /** Gives back turns for which there proved to be no job. */
  refund(contender: Contender, turns: number): void;
}

/** How far a pass may trail the rest: enough to make up for turns missed by chance, too little to save up while idle. */
const CREDIT = 2;

/**
 * Stride scheduling, which shares turns exactly by weight. A contender that holds its share of the slots goes after
 * those that do not, so that slow jobs cannot gather more than their share by being slow.
 */
export function createPriorities(): Priorities {
  let front = 0;
  return {
    choose(contenders, slots) {
      if (contenders.length < 2) return contenders[0];
      const eligible = contenders.filter((one) => !one.strict || !contenders.some((other) => outranks(other, one)));
      const total = eligible.reduce((sum, { weight }) => sum + weight, 0);
      const short = eligible.filter(({ busy, weight }) => busy < (slots * weight) / total);
      return (short.length > 0 ? short : eligible).reduce((best, other) => (other.pass < best.pass ? other : best));
    },
    charge(contender) {
      front = Math.max(front, contender.pass);
      contender.pass = Math.max(contender.pass, front - CREDIT) + 1 / contender.weight;
    },
    refund(contender, turns) {
      contender.pass -= turns / contender.weight;
    },
  };
}

function outranks(one: Contender, other: Contender): boolean {
  if (one.queueName !== other.queueName) return false;
  return one.weight === other.weight ? one.subQueue < other.subQueue : one.weight > other.weight;
}
