import { job } from './job.js';

addEventListener('message', ({ data }) => postMessage(job(data)));
