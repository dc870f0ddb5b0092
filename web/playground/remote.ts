import type { Answer, Call, Calls } from './protocol.ts';

export interface Remote {
  /** Runs one of the worker's functions. */
  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>>;
  /** Ends the worker, whatever it is doing. Calls that are under way never settle. */
  stop(): void;
}

export function startWorker(): Remote {
  const worker = new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
  const waiting = new Map<number, (answer: Answer) => void>();
  let nextId = 0;

  const broken = new Promise<Answer>((resolve) => {
    worker.addEventListener('error', () => resolve({ id: -1, error: 'The engine stopped. Reload the page to go on.' }));
  });
  worker.addEventListener('message', ({ data }: MessageEvent<Answer>) => {
    waiting.get(data.id)?.(data);
    waiting.delete(data.id);
  });

  return {
    async call(name, ...args) {
      const call: Call = { id: nextId++, name, args };
      const answered = new Promise<Answer>((resolve) => waiting.set(call.id, resolve));
      worker.postMessage(call);
      const { value, error } = await Promise.race([answered, broken]);
      if (error !== undefined) throw new Error(error);
      return value as never;
    },
    stop: () => worker.terminate(),
  };
}

/** Calls the worker that holds the open conversation. */
export const remote: Remote['call'] = startWorker().call;
