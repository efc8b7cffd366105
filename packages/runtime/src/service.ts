/** Something that runs until it is told to stop. */
export interface Service {
  stop(): Promise<void>;
}

/** Runs `task` now, and again `pauseMs` after each run ends. Stopping aborts the signal and waits for the run under way. */
export function repeat(
  pauseMs: number | (() => number),
  task: (signal: AbortSignal) => Promise<void>,
  onError: (error: unknown) => void,
): Service {
  const stopping = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let running = run();

  async function run(): Promise<void> {
    try {
      await task(stopping.signal);
    } catch (error) {
      if (!stopping.signal.aborted) onError(error);
    }
    if (stopping.signal.aborted) return;
    timer = setTimeout(
      () => {
        running = run();
      },
      typeof pauseMs === 'number' ? pauseMs : pauseMs(),
    );
  }

  return {
    async stop() {
      stopping.abort();
      clearTimeout(timer);
      await running;
    },
  };
}
