import { job } from './job.js';

globalThis.runJob = (request) =>
  new Promise((resolve, reject) => {
    const worker = new Worker(new URL('./web-worker.js', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }) => resolve([job(request), data]);
    worker.onerror = reject;
    worker.postMessage(request);
  });
