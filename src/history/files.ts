// The files that steps have read or changed.
import { type Access, isAbsolute } from './describe-call.ts';
import { isSameFile } from './pins.ts';
import type { Step } from './step.ts';

export interface Visit {
  readonly step: Step;
  readonly access: Access;
  /** The step's place among the steps. */
  readonly order: number;
}

export interface VisitedFile {
  path: string;
  readonly visits: Visit[];
}

const baseName = (path: string): string => path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
/** So many files of one name are compared with a path. Beyond that, only an equal path is the same file. */
const MOST_NAMESAKES = 50;

/** Whether a visit replaces all that was known of the file. */
export const isFreshStart = ({ access, step }: Visit): boolean =>
  access.kind === 'read'
    ? access.firstLine === undefined && step.ending.verdict === 'done'
    : access.kind === 'write' && step.ending.verdict !== 'refused';

export class Files {
  readonly all: VisitedFile[] = [];
  readonly #byPath = new Map<string, VisitedFile>();
  readonly #byName = new Map<string, VisitedFile[]>();

  constructor(steps: readonly Step[]) {
    for (const [order, step] of steps.entries())
      for (const { subject, access } of step.actions)
        if (access) this.#fileFor(subject).visits.push({ step, access, order });
  }

  /** The file that a path names. A relative path is the same file as an absolute one only if no other could be meant. */
  #find(path: string): VisitedFile | undefined {
    const known = this.#byPath.get(path);
    if (known) return known;
    const isSame = ({ path: other }: VisitedFile): boolean =>
      isSameFile(other, path) && (isAbsolute(other) !== isAbsolute(path) || isSameFile(`/${other}`, `/${path}`));
    const same = this.#byName.get(baseName(path))?.slice(-MOST_NAMESAKES).filter(isSame);
    return same?.length === 1 ? same[0] : undefined;
  }

  #fileFor(path: string): VisitedFile {
    let file = this.#find(path);
    if (!file) {
      file = { path, visits: [] };
      this.all.push(file);
      const namesakes = this.#byName.get(baseName(path)) ?? [];
      namesakes.push(file);
      this.#byName.set(baseName(path), namesakes);
    }
    this.#byPath.set(path, file);
    if (path.length > file.path.length) file.path = path;
    return file;
  }

  /** Whether a step after the given message has edited, written or deleted the file. */
  hasChanged(path: string, since: number): boolean {
    return (this.#find(path)?.visits.findLast(({ access }) => access.kind !== 'read')?.step.message ?? 0) > since;
  }
}
