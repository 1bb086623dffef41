/** A failure that users meet: its message is one clear line. */
export class Failure extends Error {
  /** Stable name for programs, shown by the JSON format. */
  readonly kind: string;
  /** Advice for a person; shown on a terminal and in JSON only, so that piped output stays zkCli's. */
  hint: string | undefined;

  constructor(kind: string, message: string, hint?: string) {
    super(message);
    this.kind = kind;
    this.hint = hint;
  }
}

/** A line that zkCli would have run, at the cost of data or of a hidden failure. */
export class Refusal extends Failure {}

export const Code = {
  Ok: 0,
  SystemError: -1,
  RuntimeInconsistency: -2,
  DataInconsistency: -3,
  ConnectionLoss: -4,
  MarshallingError: -5,
  Unimplemented: -6,
  OperationTimeout: -7,
  BadArguments: -8,
  UnknownSession: -12,
  NewConfigNoQuorum: -13,
  ReconfigInProgress: -14,
  APIError: -100,
  NoNode: -101,
  NoAuth: -102,
  BadVersion: -103,
  NoChildrenForEphemerals: -108,
  NodeExists: -110,
  NotEmpty: -111,
  SessionExpired: -112,
  InvalidCallback: -113,
  InvalidACL: -114,
  AuthFailed: -115,
  SessionMoved: -118,
  NotReadOnly: -119,
  EphemeralOnLocalSession: -120,
  NoWatcher: -121,
  ReconfigDisabled: -123,
  SessionClosedRequireSasl: -124,
  QuotaExceeded: -125,
  ThrottledOp: -127,
} as const;

const names = new Map<number, string>(Object.entries(Code).map(([name, code]) => [code, name]));

export const codeName = (code: number): string => names.get(code) ?? `Error${code}`;

// The three tables below hold zkCli's wording, which scripts search for.
const beforePath: Record<number, string> = {
  [Code.NoNode]: 'Node does not exist: ',
  [Code.NoChildrenForEphemerals]: 'Ephemerals cannot have children: ',
  [Code.NodeExists]: 'Node already exists: ',
  [Code.NotEmpty]: 'Node not empty: ',
  [Code.NotReadOnly]: 'Not a read-only call: ',
  [Code.InvalidACL]: 'Acl is not valid : ',
  [Code.NoAuth]: 'Insufficient permission : ',
  [Code.BadArguments]: 'Arguments are not valid : ',
  [Code.BadVersion]: 'version No is not valid : ',
  [Code.QuotaExceeded]: 'Quota has exceeded : ',
};

const withoutPath: Record<number, string> = {
  [Code.ReconfigInProgress]: 'Another reconfiguration is in progress -- concurrent reconfigs not supported (yet)',
  [Code.NewConfigNoQuorum]:
    'No quorum of new config is connected and up-to-date with the leader of last commmitted config' +
    ' - try invoking reconfiguration after new servers are connected and synced',
};

const phrases: Record<number, string> = {
  [Code.SessionExpired]: 'Session expired',
  [Code.SessionMoved]: 'Session moved',
  [Code.EphemeralOnLocalSession]: 'Ephemeral node on local session',
  [Code.NoWatcher]: 'No such watcher',
  [Code.ReconfigDisabled]: 'Reconfig is disabled',
  [Code.SessionClosedRequireSasl]: 'Session closed because client failed to authenticate',
  [Code.ThrottledOp]: 'Op throttled due to high load',
};

export const keeperMessage = (code: number, path?: string): string =>
  `KeeperErrorCode = ${phrases[code] ?? codeName(code)}${path === undefined ? '' : ` for ${path}`}`;

/** A refusal with one of ZooKeeper's error codes. */
export class ZkError extends Failure {
  readonly code: number;
  readonly path: string | undefined;

  constructor(code: number, path?: string) {
    const prefix = beforePath[code];
    super(codeName(code), prefix ? prefix + (path ?? 'null') : (withoutPath[code] ?? keeperMessage(code, path)));
    this.code = code;
    this.path = path;
  }
}

export const hasCode = (error: unknown, code: number): error is ZkError =>
  error instanceof ZkError && error.code === code;

/** Resolves to undefined where `work` fails with `code`. */
export const unless = <T>(code: number, work: Promise<T>): Promise<T | undefined> =>
  work.catch((error: unknown) => {
    if (hasCode(error, code)) return undefined;
    throw error;
  });

const systemCauses: Record<string, string> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'connection reset',
  ENOTFOUND: 'unknown host',
  EAI_AGAIN: 'unknown host',
  EHOSTUNREACH: 'host unreachable',
  ENETUNREACH: 'network unreachable',
  EADDRINUSE: 'address already in use',
};

export const systemCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** The cause of any error in plain words, without Node's code and system call. */
export function causeOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return systemCauses[systemCode(error) ?? ''] ?? /^E[A-Z]+: ([^,]+)/.exec(message)?.[1] ?? message;
}
