// A provider that plays one conversation: load the skill, read the modules, look up one thing that was cut, and close.
import { closingInstruction } from '../../src/summaries/prompt.ts';
import { startProvider } from '../adapters/provider/server.ts';
import { sharedStart, tokensOf } from '../support/prompt-cache.ts';
import { BindingProvider } from '../support/validate.ts';
import { MODULES, modulePath, TASK } from './project.ts';
import { isForReply, sendReply } from './replies.ts';

export const CLOSING = 'The audit is complete.';
export const SUMMARY =
  `The user asked for an audit of the tariff modules, following the audit skill. The modules are being
read in order and none has been changed. No wrong rate and no double rounding has been found so far. What remains is to
read the rest of them, and then to close with one sentence on whether the audit is complete.`.replaceAll('\n', ' ');

/** A step's reply reports this plus its number as its output, which marks its line in the proxy's log. */
export const STEP_OUTPUT = 100;

export const isForSummary = (text) => text.includes(closingInstruction(0).slice(0, 40));

export async function startModel(client, folders) {
  const provider = await startProvider();
  const binding = new BindingProvider();
  const calls = [
    client.loadSkill(folders),
    ...Array.from({ length: MODULES }, (_, index) => client.read(modulePath(folders.project, index + 1))),
  ];
  /** Each has a `kind`: a `step` of the agent, the answer to a `recall`, a `summary`, or an `aside` such as a title. */
  const requests = [];
  let step = 0;

  function kindOf(text) {
    if (isForSummary(text)) return 'summary';
    if (!text.includes(TASK) || !text.includes(`"name":"${calls[1].name}"`)) return 'aside';
    return requests.findLast(({ kind }) => kind !== 'aside')?.isLookUp ? 'recall' : 'step';
  }

  function turnFor(request, text) {
    if (request.kind === 'summary') return { text: SUMMARY };
    if (request.kind === 'aside') return { text: 'Tariff audit' };
    if (request.kind === 'step') request.step = step;
    request.isLookUp = request.step === calls.length - 4 && text.includes('"name":"recall_context"');
    if (request.isLookUp) return { call: { name: 'recall_context', input: { query: 'harbour surcharge' } } };
    const output = STEP_OUTPUT + step;
    const call = calls[step++];
    return call ? { call, output } : { text: CLOSING, output };
  }

  provider.answer = (response, { method, url, headers, text }) => {
    if (!isForReply({ method, url })) return response.writeHead(404).end();
    const body = JSON.parse(text);
    const previous = requests.findLast(({ kind }) => kind === 'step');
    const request = { kind: kindOf(text), url, headers, body, text, unbound: binding.unbound(body) };
    const { output = 0, ...turn } = turnFor(request, text);
    const number = requests.push(request);
    const cached = previous ? sharedStart(previous.body, body).tokens : 0;
    const usage = { input: tokensOf(body), cached, output };
    const whole = sendReply(response, client.format, { url, body }, { number, ...turn, usage });
    if (client.format === 'anthropic') binding.answer(body, [{ role: 'assistant', content: whole.content }]);
  };
  return { url: provider.url, requests, close: provider.close };
}
