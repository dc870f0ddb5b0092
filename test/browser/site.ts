import { serve } from '../../scripts/serve.ts';

/** The pages are tested as the Worker serves them in workerd, with their real headers. */
export default async function startWorker({ provide }) {
  const server = await serve({ port: 0 });
  provide('site', server.url);
  return () => server.stop();
}
