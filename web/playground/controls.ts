// The fields for the budget, the model and its prices.
import * as v from 'valibot';
import { dataOptions } from '../../src/described-options.ts';
import { budgetFrom } from '../../src/input/numbers.ts';
import type { Budget } from '../../src/models/budget.ts';
import { listModels, type PricedModel } from '../../src/models/prices.ts';
import { whole } from '../../src/replay/wording.ts';
import { byId, element } from '../dom.ts';
import { showAlert } from './alerts.ts';
import { stepFor, uncutBudget } from './budget-scale.ts';
import type { Result, Settings } from './protocol.ts';

/** A budget is taken once typing has paused this long, since "32k" begins as a budget of 3. */
const TYPING_PAUSE_MS = 400;
const BUDGET_FORMS =
  'A budget is a number of tokens above zero (32000 or 32k), a share of the model’s window (60%), or auto.';
const STALE = 'The figures are still for the last valid one.';
const PRICES = ['inputPrice', 'cacheRead', 'cacheWrite'] as const;

const budget = byId<HTMLInputElement>('budget');
const slider = byId<HTMLInputElement>('slider');
const model = byId<HTMLSelectElement>('model');
const priceField = (name: (typeof PRICES)[number]): HTMLInputElement => byId(name);
let typingTimer: number | undefined;
/** The user has typed a budget since a conversation began to open, so the field is theirs. */
let isBudgetTyped = false;

function showBudget(chosen: Budget): void {
  clearTimeout(typingTimer);
  budget.value = typeof chosen === 'number' ? whole(chosen) : chosen;
  flagBudget(true);
}

function flagBudget(isValid: boolean): void {
  budget.ariaInvalid = String(!isValid);
  showAlert('budget-error', isValid ? undefined : `${BUDGET_FORMS} ${STALE}`);
}

function typedBudget(): Budget | undefined {
  try {
    const typed = budgetFrom(budget.value.trim().toLowerCase());
    return v.is(dataOptions.budget, typed) ? typed : undefined;
  } catch {
    return undefined;
  }
}

export function watchControls(change: (changed: Partial<Settings>) => void): void {
  function takeBudget(): void {
    clearTimeout(typingTimer);
    const typed = typedBudget();
    flagBudget(typed !== undefined);
    if (typed) change({ budget: typed });
  }

  function takePrices(): void {
    const isValid = PRICES.every((name) => priceField(name).validity.valid);
    showAlert('price-error', isValid ? undefined : `A price is a number from 0 to 10,000. ${STALE}`);
    const given = PRICES.filter((name) => priceField(name).value !== '');
    if (isValid) change({ modelInfo: Object.fromEntries(given.map((name) => [name, priceField(name).valueAsNumber])) });
  }

  budget.addEventListener('change', takeBudget);
  budget.addEventListener('input', () => {
    isBudgetTyped = true;
    clearTimeout(typingTimer);
    typingTimer = window.setTimeout(takeBudget, TYPING_PAUSE_MS);
  });
  slider.addEventListener('input', () => {
    showBudget(slider.valueAsNumber);
    change({ budget: slider.valueAsNumber });
  });
  for (const name of PRICES) priceField(name).addEventListener('input', takePrices);
  model.addEventListener('change', () => {
    showOwnPrices(undefined);
    change({ model: model.value || undefined, modelInfo: undefined });
  });

  for (const [label, models] of Map.groupBy(listModels(), ({ provider }) => provider)) {
    const options = models.map(({ name }) => new Option(name));
    model.append(Object.assign(element('optgroup', '', ...options), { label }));
  }
}

function showOwnPrices(prices: Settings['modelInfo']): void {
  for (const name of PRICES) priceField(name).value = String(prices?.[name] ?? '');
  showAlert('price-error');
}

/** Call this when a conversation begins to open. What is typed from then on is meant for that one. */
export function expectSettings(): void {
  isBudgetTyped = false;
}

/** Sets the fields for a conversation that has just been opened, and that names `ownModel`. */
export function showSettings(settings: Settings, ownModel: string | undefined): void {
  if (!isBudgetTyped) showBudget(settings.budget);
  model.options[0].text = ownModel ?? 'None named';
  model.value = settings.model ?? '';
  showOwnPrices(settings.modelInfo);
}

/** Scales the slider to the conversation, and says what `auto` or a share came to. */
export function showScale({ budget: tokens = 0, tokensBefore }: Result['report'], chosen: Budget): void {
  const max = uncutBudget(tokensBefore);
  const step = stepFor(max / 5);
  Object.assign(slider, { min: step, step, max, valueAsNumber: typeof chosen === 'number' ? chosen : tokens });
  byId('resolved').textContent = typeof chosen === 'number' ? '' : `${whole(tokens)} tokens`;
}

/** An empty price field shows the price that is in use. */
export function showPrices({ prices, cache }: PricedModel, lifetime: 'short' | 'long'): void {
  const inUse = {
    inputPrice: prices?.input,
    cacheRead: cache.read,
    cacheWrite: lifetime === 'long' ? cache.longWrite : cache.write,
  };
  for (const name of PRICES) priceField(name).placeholder = String(inUse[name] ?? '');
}
