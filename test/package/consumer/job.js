// The main job, as each kind of project runs it. Every runtime must come to the same answer.
import { compact, countTokens } from 'contextfold';
import { compact as compactLite } from 'contextfold/lite';

export function job(request) {
  return {
    full: compact(request, { budget: 9000 }),
    lite: compactLite(request, { budget: 9000 }),
    tokens: countTokens('Grüße, 世界'),
  };
}
