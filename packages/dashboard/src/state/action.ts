import { useContext, useRef, useState } from 'preact/hooks';
import { endIfExpired, SessionContext } from './session.ts';

export interface Action {
  busy: boolean;
  error: unknown;
  /** Does nothing while earlier work is under way, so that a double click changes things once. */
  run(work: () => Promise<unknown>): Promise<void>;
}

export function useAction(): Action {
  const session = useContext(SessionContext);
  const running = useRef(false);
  const [state, setState] = useState<{ busy: boolean; error: unknown }>({ busy: false, error: undefined });

  async function run(work: () => Promise<unknown>): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState({ busy: true, error: undefined });
    try {
      await work();
      setState({ busy: false, error: undefined });
    } catch (error) {
      endIfExpired(session, error);
      setState({ busy: false, error });
    }
    running.current = false;
  }

  return { ...state, run };
}
