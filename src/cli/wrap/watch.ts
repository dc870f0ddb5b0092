import type { AdapterReport } from '../../adapters/hooks.ts';
import type { Reported } from '../../adapters/reporting.ts';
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

  addReply(reply: Reported): void {
    const { report } = reply;
    this.conversations.add(reply);
    this.floor = report?.floor ?? this.floor;
    if (report && report.tokensAfter >= (this.longest?.tokensAfter ?? 0)) this.longest = report;
  }
}
