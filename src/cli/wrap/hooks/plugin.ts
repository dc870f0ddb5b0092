// opencode loads this as a plugin, and pi as an extension. Both call the default export once at start-up.
import { reroute } from './reroute.ts';

export default async function contextfold(): Promise<object> {
  reroute(globalThis);
  return {};
}
