// Codex compacts by itself at a share of the window that its catalogue gives the model, or earlier if it is told to.
import { outputOf } from '../ask.ts';
import type { Program, Wrapped } from '../client.ts';
import { type Config, subcommand } from './config.ts';

interface Listing {
  readonly slug: string;
  readonly context_window?: number;
  readonly max_context_window?: number;
  readonly auto_compact_token_limit?: number;
}

const SHARE = 0.9;
/** What Codex assumes of a model that is not in its catalogue. */
const USUAL_WINDOW = 272_000;

/** Codex takes the longest name that the model's begins with, after any gateway's prefix. */
function listingOf(listings: readonly Listing[], model: string): Listing | undefined {
  const name = model.slice(model.indexOf('/') + 1);
  const matching = listings.filter(({ slug }) => model.startsWith(slug) || name.startsWith(slug));
  return matching.sort((a, b) => b.slug.length - a.slug.length)[0];
}

export function limitOf(program: Program, config: Config): NonNullable<Wrapped['limit']> {
  let catalogue: Promise<{ models?: Listing[] } | undefined> | undefined;
  return async (model) => {
    catalogue ??= outputOf<{ models?: Listing[] }>(subcommand(program, 'debug', 'models'));
    const listing = listingOf((await catalogue)?.models ?? [], model);
    const wanted = config.model_context_window ?? listing?.context_window ?? USUAL_WINDOW;
    const window = Math.min(wanted, (listing ? listing.max_context_window : USUAL_WINDOW) ?? wanted);
    return Math.min(
      SHARE * window,
      config.model_auto_compact_token_limit ?? listing?.auto_compact_token_limit ?? window,
    );
  };
}
