import { Failure } from '../../base/failure.ts';
import type { Client } from '../../client/client.ts';
import type { Session } from '../../client/session.ts';
import { ENGLISH, phrase, type Say } from '../../language/language.ts';
import { type Call, ops, stepsOf } from '../../protocol/ops.ts';
import type { Backend } from '../../shell/backend.ts';
import type { Terminal } from '../../shell/capabilities.ts';
import { UNASKED_NODES } from '../guard-rails.ts';
import { readNamed } from '../readable-nodes.ts';
import { BOUND, Entry, OVER_THE_BOUND } from './entry.ts';
import { treeKey, treeNameOf } from './format.ts';
import type { Held } from './gate.ts';
import type { UndoJournal } from './journal.ts';
import { type Gap, outcomeOf, SavedWrite } from './saved-write.ts';

/** No step takes less in the journal, besides its path and data. */
const LEAST_STEP = 60;

const ENSEMBLE = "it changed the ensemble's members";

const GAP_CAUSES: Record<Gap['cause'], string> = {
  unreadable: phrase('this session may not read it'),
  maskedAcl: phrase('the server hides the digests in its ACL'),
  raced: phrase('another client was changing it at that moment'),
};

function describeGaps({ path, cause }: Omit<Gap, 'op'>, count: number, say: Say): string {
  const others = count === 2 ? say(', nor 1 other node') : say(', nor {count} other nodes', { count: count - 1 });
  const why = say(GAP_CAUSES[cause]);
  return say('undo cannot give {path} back as it was ({why})', { path, why }) + (count > 1 ? others : '');
}

const describeOverflow = (say: Say): string =>
  say('undo cannot take this line back: it needs more than the {size} MB that undo keeps in memory', {
    size: BOUND >> 20,
  });

const cannotTakeBack = (obstacle: string): string => `undo cannot take this line back: ${obstacle}`;

/** Saves one line's writes, in memory, in the undo file or in both, and asks the questions that come before them. */
export class LineRecorder {
  private entry: Entry | undefined;
  private readonly gaps = { first: undefined as Gap | undefined, count: 0 };
  private removals = 0;
  /** The user has been warned that a removal cannot be taken back, and has said yes. */
  private acceptsLoss = false;
  private wasWarned = false;
  /** The sessions whose tree the user has allowed this line to write to. */
  private readonly allowed = new Set<Session>();
  /** Once one write has been held back, so are all that follow it. */
  private refusal: Failure | undefined;
  private hasChangedEnsemble = false;

  constructor(
    private readonly journal: UndoJournal,
    private readonly terminal: Terminal | undefined,
    /** For its questions. */
    private readonly say: Say,
    readonly isScript: boolean,
    public label: () => string,
    /** Whether a bare `undo` is to take this line back. */
    public isKept: boolean,
  ) {}

  /** Whether a write to this tree has anything to wait for. */
  minds(backend: Backend): boolean {
    return this.isKept || this.journal.file?.covers(backend) === true || this.mustAsk(backend);
  }

  /** Takes a write on, until `conclude`. Returns undefined if nothing of it is to be saved. */
  admit(request: Call, session: Session, backend: Backend): SavedWrite | undefined {
    const number = this.journal.beginWrite();
    if (this.isKept) this.entry ??= new Entry(this.label());
    const { entry } = this;
    entry?.trees.set(treeKey(treeNameOf(backend)), { backend, session });
    const file = this.journal.file?.covers(backend) ? this.journal.file : undefined;
    file?.start(backend);
    if (request.op === ops.reconfig || !(file || (entry && entry.obstacle === undefined))) return undefined;
    return new SavedWrite(number, request, backend, (line, isStep) => {
      entry?.append(line, !isStep);
      file?.append(line);
    });
  }

  /** A profile's `confirm: always`: one question for each line and tree. */
  async askLeave(session: Session, backend: Backend): Promise<void> {
    if (this.refusal) throw this.refusal;
    if (!this.mustAsk(backend) || this.allowed.has(session)) return;
    const question = this.say('Write to {tree}: {line}?', { tree: backend.address, line: this.label() });
    await this.ask(question, `Nothing was written to ${backend.address}`);
    this.allowed.add(session);
  }

  /** The last thing before writes are sent: what they replace is made safe, or the user is asked to do without. */
  async secure(writes: SavedWrite[]): Promise<undefined> {
    const removals = writes.reduce((sum, { targets }) => sum + targets.filter(({ op }) => op === 'delete').length, 0);
    this.removals += removals;
    if (removals > 0 && this.terminal && !this.acceptsLoss) await this.askAboutLoss(writes.flatMap(({ gaps }) => gaps));
    await this.journal.file?.sync();
  }

  /** A run that keeps an undo file has nobody to ask, so it sends no write that the file could not take back. */
  refusalOf(write: SavedWrite | undefined): Failure | undefined {
    if (this.refusal || this.terminal || !write || !this.journal.file?.covers(write.backend)) return this.refusal;
    // A server refuses a setAcl anyway, where it keeps the old ACL to itself.
    const gaps = write.gaps.filter(({ op }) => op !== 'setAcl');
    if (gaps.length === 0) return undefined;
    const advice = 'Log in as someone who may read all of it, or do this at the prompt or without an undo file';
    this.refusal = new Failure('File', `Not sent: ${describeGaps(gaps[0], gaps.length, ENGLISH.say)}. ${advice}`);
    return this.refusal;
  }

  noteSending(): void {
    if (this.entry?.isFull) this.entry.giveUp(OVER_THE_BOUND);
  }

  conclude({ request, write }: Held, error: Failure | undefined, reply: unknown, zxid: bigint): void {
    const outcome = outcomeOf(request, error, reply);
    write?.conclude(outcome, reply, zxid);
    const changes = outcome === 'refused' ? 0 : stepsOf(request).filter(({ op }) => op.writes).length;
    if (changes > 0) {
      for (const gap of write?.gaps ?? []) if (this.gaps.count++ === 0) this.gaps.first = gap;
      this.hasChangedEnsemble ||= request.op === ops.reconfig;
      if (this.hasChangedEnsemble) this.entry?.giveUp(ENSEMBLE);
      if (this.entry?.changes === 0) this.journal.entries.push(this.entry);
      if (this.entry) this.entry.changes += changes;
    }
    this.journal.endWrite();
  }

  async warningFor(client: Client, paths: readonly string[]): Promise<string | undefined> {
    if (!this.isKept || paths.length <= UNASKED_NODES) return undefined;
    let size = this.entry?.size ?? 0;
    let warning: string | undefined;
    for await (const batch of readNamed(client, paths)) {
      for (const { path, stat, error } of batch) {
        size += LEAST_STEP + path.length + (stat?.dataLength ?? 0);
        if (error) warning ??= describeGaps({ path, cause: 'unreadable' }, 1, this.say);
      }
      if (size > BOUND) break;
    }
    if (size > BOUND) warning = describeOverflow(this.say);
    this.wasWarned = warning !== undefined;
    return warning;
  }

  noteConsent({ session }: Client): void {
    this.allowed.add(session);
    this.acceptsLoss ||= this.wasWarned;
  }

  /** What could not be saved, unless the user knows already. */
  get unsaved(): string | undefined {
    if (this.acceptsLoss) return undefined;
    if (this.hasChangedEnsemble) return cannotTakeBack(ENSEMBLE);
    if (this.entry?.changes && this.entry.obstacle) return cannotTakeBack(this.entry.obstacle);
    return this.gaps.first && describeGaps(this.gaps.first, this.gaps.count, ENGLISH.say);
  }

  private mustAsk(backend: Backend): boolean {
    return backend.confirmsWrites === true && this.terminal !== undefined;
  }

  /** For what `warningFor` did not foresee, or was not asked about. */
  private async askAboutLoss(gaps: Gap[]): Promise<void> {
    const warning = this.entry?.isFull
      ? describeOverflow(this.say)
      : this.removals > UNASKED_NODES && gaps.length > 0 && describeGaps(gaps[0], gaps.length, this.say);
    if (!warning) return;
    await this.ask(
      this.say('{warning}. Go on?', { warning }),
      this.entry?.changes ? 'Stopped: undo takes back what was done so far' : 'Nothing was changed',
    );
    this.acceptsLoss = true;
  }

  private async ask(question: string, outcome: string): Promise<void> {
    if (await this.terminal?.confirm(question)) return;
    this.refusal = new Failure('Declined', outcome);
    throw this.refusal;
  }
}
