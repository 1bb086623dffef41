import { ZkError } from '../protocol/errors.ts';
import type { Endpoint } from '../protocol/link.ts';
import { type Call, call, isCreate, isEphemeral, type Op, ops, stepsOf } from '../protocol/ops.ts';
import { UnansweredError, UnsupportedError } from './errors.ts';
import { harmlessCall } from './newer-ops.ts';
import type { Done, Pipeline } from './pipeline.ts';
import type { Session } from './session.ts';
import type { SessionOptions } from './session-options.ts';
import { setsWatch, type Watcher } from './watches.ts';

const createsEphemeral = (step: Call): boolean => isCreate(step) && isEphemeral(step.request.flags);

const makesEphemeral = (whole: Call): boolean => whole.op.writes === true && stepsOf(whole).some(createsEphemeral);

/** What a session would lose if a server ended it, as some do when they are sent an op that they lack. */
export class Stakes {
  mayOwnEphemerals = false;
  private hasSoundedOut = false;

  constructor(
    private readonly session: Session,
    private readonly pipeline: Pipeline,
    private readonly newSession: (options: SessionOptions) => Session,
  ) {}

  get hasSomethingToLose(): boolean {
    return this.mayOwnEphemerals || !this.session.watches[Symbol.iterator]().next().done;
  }

  /** Sends a call, and notes the watch or the ephemeral node that it leaves. */
  submit(request: Call, done: Done, watcher: Watcher): void {
    if (setsWatch(request)) this.submitWatching(request, done, watcher);
    else if (!this.mayOwnEphemerals && makesEphemeral(request)) this.submitEphemeral(request, done);
    else this.pipeline.submit(request, done);
  }

  /** Asks on another session whether the server knows an op. */
  async tryAside(endpoint: Endpoint, op: Op): Promise<boolean> {
    const { options, credentials } = this.session;
    const aside = this.newSession({ ...options, endpoints: [endpoint], credentials, waitForConnection: false });
    await aside.open();
    const error = await new Promise((done) => aside.submit(harmlessCall(op) as Call, done, () => {}));
    await aside.close();
    if (error instanceof UnansweredError) throw error;
    return !(error instanceof UnsupportedError);
  }

  private submitWatching(request: Call, done: Done, watcher: Watcher): void {
    this.soundOut();
    this.pipeline.submit(request, (error, reply) => {
      this.session.watches.register(request, error, watcher);
      done(error, reply);
    });
  }

  private submitEphemeral(request: Call, done: Done): void {
    this.soundOut();
    this.pipeline.submit(request, (error, reply) => {
      this.mayOwnEphemerals ||= !(error instanceof ZkError);
      done(error, reply);
    });
  }

  /**
   * Tries the newest op while the session has nothing to lose. Any ZooKeeper either knows it, or hangs up and takes the
   * session back, so no later op needs `tryAside`.
   */
  private soundOut(): void {
    if (!this.hasSoundedOut && !this.session.options.endpoints[0].local)
      this.pipeline.submit(call(ops.whoAmI, {}), () => {});
    this.hasSoundedOut = true;
  }
}
