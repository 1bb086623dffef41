import type { Endpoint } from '../../protocol/link.ts';
import type { Backend } from '../../shell/backend.ts';
import { webSocketLink } from '../../transport/web-socket.ts';
import { CLASS, LIMITS, type StudentReport, type ToStudent } from '../../workshop/class/messages.ts';
import { openSocket, socketUrl } from '../socket.ts';
import { recall, remember } from '../stored.ts';

/** Short, so that the class sees an ephemeral go soon after its tab has closed. */
const SESSION_TIMEOUT = 6000;
/** Reports are gathered for so long, which keeps a pasted block within the class's rate. */
const GATHER_MS = 100;

export type LinkState = 'online' | 'offline' | Extract<ToStudent, { refused: unknown }>['refused'];

export interface ClassListener {
  stateChanged(state: LinkState): void;
  summoned(lesson: string): void;
}

function studentKey(): string {
  const key = recall('student') ?? Buffer.from(crypto.getRandomValues(new Uint8Array(16))).toString('hex');
  remember('student', key);
  return key;
}

/** Keeps the teacher's board told. Nothing waits for it, so the lessons go on without a network. */
export class ClassLink {
  private readonly key = studentKey();
  private readonly send: (report: StudentReport) => void;
  private gathering: ReturnType<typeof setTimeout> | undefined;
  private refusal: LinkState | undefined;

  constructor(
    private readonly report: () => Promise<StudentReport>,
    private readonly listener: ClassListener,
  ) {
    this.send = openSocket<ToStudent, StudentReport>(
      `/student?key=${this.key}`,
      (message) => this.hear(message),
      (isOpen) => {
        listener.stateChanged(isOpen ? 'online' : (this.refusal ?? 'offline'));
        this.refusal = undefined;
        if (isOpen) this.tell();
      },
    );
  }

  /** Where `connect class` leads. */
  get backend(): Backend {
    const endpoints = (path: string): Endpoint[] => [
      { name: 'the class', open: () => webSocketLink(new WebSocket(socketUrl(`${path}?key=${this.key}`))) },
    ];
    return {
      description: "the class's shared tree",
      address: CLASS,
      embedded: true,
      chroot: '/',
      colour: 'magenta',
      session: { timeout: SESSION_TIMEOUT, endpoints: endpoints('/tree') },
      onlookerEndpoints: endpoints('/look'),
    };
  }

  tell(): void {
    this.gathering ??= setTimeout(async () => {
      this.gathering = undefined;
      const { name, standing, finished } = await this.report();
      const lastError = standing.lastError.slice(0, LIMITS.textLength);
      if (name) this.send({ name, standing: { ...standing, lastError }, finished });
    }, GATHER_MS);
  }

  private hear(message: ToStudent): void {
    if ('refused' in message) this.refusal = message.refused;
    else if (recall('summons') !== String(message.summons.sentAt)) {
      remember('summons', String(message.summons.sentAt));
      this.listener.summoned(message.summons.lesson);
    }
  }
}
