import type { AdapterReport } from '../../adapters/hooks.ts';
import type { Call } from '../../adapters/send.ts';
import type { Floor } from '../../report.ts';
import { type Figures, sumOf } from '../../worker/stats/figures.ts';
import { Conversations } from './conversations.ts';

/** What has passed through the proxy in one run, for the live view and the last line. */
export class Watch {
  readonly conversations = new Conversations();
  figures: Figures = sumOf([]);
  /** The report of the longest request that went out. */
  longest: AdapterReport | undefined;
  /** Why the latest request that did not fit could not. */
  floor: Floor | undefined;

  addFigures(figures: Figures): void {
    this.figures = sumOf([this.figures, figures]);
  }

  /** Returns whether the person should be told of a cut: this request's, or one in a conversation that was resumed. */
  addReply(call: Call, report: AdapterReport): boolean {
    const isNew = this.conversations.add(call, report);
    this.floor = report.floor ?? this.floor;
    if (report.tokensAfter >= (this.longest?.tokensAfter ?? 0)) this.longest = report;
    return !report.observed && (report.cut || (isNew && report.cuts.length > 0));
  }
}
