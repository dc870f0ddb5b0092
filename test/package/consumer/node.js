import { readFileSync } from 'node:fs';
import { job } from './job.js';

console.log(JSON.stringify(job(JSON.parse(readFileSync('request.json', 'utf8')))));
