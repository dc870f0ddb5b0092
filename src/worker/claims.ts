// The requests in an isolate share its 128 MB. Each has a claim on the memory that it holds, and grows it only when
// this file says that it may.
import { deflateSync, inflateSync } from 'fflate';
import { cachedBytes, clearCache } from '../fold/cache.ts';
import type { JsonBody } from '../json/body.ts';
import { bytesPerCache } from '../json/cache-size.ts';
import type { Codec } from '../json/pages.ts';

const MIB = 2 ** 20;
/** For all requests together. The code, the vocabulary and the runtime take the rest. */
export const CAPACITY_BYTES = 96 * MIB;
/** For one caller's requests together, so that there is always memory for another caller. */
export const SHARE_BYTES = 80 * MIB;
/** Past this, bodies that are waiting on a provider are compressed. */
const SHRINK_ABOVE = 40 * MIB;
/** Past this, the caches give up their memory too. */
const CLEAR_CACHES_ABOVE = 56 * MIB;
/** The runtime can drop a request without running its `finally`, so a claim that is not renewed lapses. */
export const LAPSE_MS = 8000;

const DEFLATE: Codec = { compress: (bytes) => deflateSync(bytes, { level: 1 }), expand: (bytes) => inflateSync(bytes) };

export interface Claim {
  readonly caller: string;
  bytes: number;
  /** While its body is arriving, what it expects to need in all. */
  expected: number;
  /** What it is waiting to be granted. */
  wanted?: number;
  /** Its body, once that is only kept in case it must be sent again. */
  idleBody?: JsonBody;
  renewedAt: number;
}

export const claims = new Set<Claim>();

const totalOf = (group: Iterable<Claim>): number => [...group].reduce((sum, { bytes }) => sum + bytes, 0);
const neededBy = ({ bytes, expected }: Claim): number => Math.max(0, expected - bytes);

/**
 * The banker's algorithm: whether the bodies that are arriving can all be completed in some order. Claims therefore
 * grow only as bytes arrive, a slow upload holds no more than it has sent, and two large ones never block each other.
 */
function canAllFinish(group: readonly Claim[], capacity: number): boolean {
  if (totalOf(group) > capacity) return false;
  const arriving = group.filter(neededBy).sort((a, b) => neededBy(a) - neededBy(b));
  let free = capacity - totalOf(arriving);
  return arriving.every((claim) => {
    const fits = neededBy(claim) <= free;
    free += claim.bytes;
    return fits;
  });
}

function mayHold(claim: Claim, bytes: number): boolean {
  const all = [...claims].filter((other) => other !== claim && other.bytes).concat({ ...claim, bytes });
  const own = all.filter(({ caller }) => caller === claim.caller);
  return canAllFinish(all, CAPACITY_BYTES) && (own.length === 1 || canAllFinish(own, SHARE_BYTES));
}

/** Frees what can be freed without failing anyone, until `extra` more bytes would leave the isolate at ease. */
export function freeIdleMemory(extra = 0): void {
  for (const claim of claims) if (claim.renewedAt + LAPSE_MS <= Date.now()) claims.delete(claim);
  let total = totalOf(claims) + extra;
  for (const claim of claims) {
    if (total <= SHRINK_ABOVE) break;
    if (!claim.idleBody) continue;
    const before = claim.idleBody.heldBytes;
    claim.idleBody.shrink(DEFLATE);
    const freed = before - claim.idleBody.heldBytes;
    total -= freed;
    claim.bytes -= freed;
    claim.idleBody = undefined;
  }
  // The cache keeps the latest conversation even if it is larger than the room that is set aside for it.
  const overdrawn = Math.max(0, cachedBytes() - bytesPerCache());
  if (total + overdrawn > CLEAR_CACHES_ABOVE) clearCache();
}

export function tryToHold(claim: Claim, bytes: number): boolean {
  if (bytes > claim.bytes) {
    freeIdleMemory(bytes - claim.bytes);
    if (!mayHold(claim, bytes)) return false;
  }
  claim.bytes = bytes;
  return true;
}

/** Whether requests that needed more than they expected are all waiting for each other, and this one should yield. */
export function mustYield(claim: Claim): boolean {
  const holders = [...claims].filter(({ bytes }) => bytes);
  if (!claim.bytes || holders.some(({ wanted, bytes }) => wanted === undefined || bytes < claim.bytes)) return false;
  return !holders.some((holder) => mayHold(holder, holder.wanted as number));
}
