import { Failure, usageError } from '../../base/failure.ts';
import { command, optional, required } from '../../shell/command.ts';
import { describeSession } from '../../shell/formats/prompt.ts';
import type { Piece } from '../../shell/result.ts';
import { notice } from '../../shell/result.ts';
import type { NamedSession } from '../../shell/sessions.ts';
import { type Sessions, stateOf } from '../../shell/sessions.ts';
import * as kinds from '../../shell/syntax/kinds.ts';
import { listSessions } from './session-list.ts';

function inState(named: NamedSession, ...states: string[]): NamedSession {
  if (states.includes(stateOf(named))) return named;
  throw new Failure('SessionState', `Session ${named.name} is ${stateOf(named).toLowerCase()}`);
}

const LIVE = ['CONNECTED', 'CONNECTEDREADONLY', 'CONNECTING', 'DROPPED'];

/** A shell does not stay on a session that has ended while another is connected. */
function moveOn(sessions: Sessions): Piece[] {
  const next = sessions.all.find(({ client }) => client.session.isAlive && !client.session.isCut);
  if (sessions.current.client.session.isAlive || !next) return [];
  sessions.current = next;
  return [notice(`Now using session ${next.name}`)];
}

const ACTIONS = ['new', 'use', 'list', 'close', 'drop', 'resume', 'expire'] as const;

type NamedAction = Exclude<(typeof ACTIONS)[number], 'list'>;

const actions: Record<NamedAction, (sessions: Sessions, name: string) => Promise<Piece[]>> = {
  async new(sessions, name) {
    if (!/^[\p{L}\p{N}_.-]{1,32}$/u.test(name))
      throw usageError("A session's name is up to 32 letters, digits, dots and dashes");
    if (sessions.find(name)?.client.session.isAlive)
      throw new Failure('SessionState', `Session ${name} is already open`);
    await sessions.open(name, sessions.current.backend);
    return [notice(`Session ${name}: ${describeSession(sessions.current.client)}`)];
  },
  async use(sessions, name) {
    sessions.current = sessions.require(name);
    return [];
  },
  async close(sessions, name) {
    const named = inState(sessions.require(name), ...LIVE);
    named.closedOnPurpose = true;
    await named.client.session.close();
    return moveOn(sessions);
  },
  async drop(sessions, name) {
    const named = inState(sessions.require(name), 'CONNECTED', 'CONNECTEDREADONLY');
    named.ephemeralsWhenCut = await named.client.ephemerals();
    await named.client.session.cut();
    return [];
  },
  async resume(sessions, name) {
    const named = inState(sessions.require(name), 'DROPPED');
    named.ephemeralsWhenCut = undefined;
    await named.client.session.resume();
    return named.client.session.isAlive
      ? []
      : [notice(`Session ${name} expired while it was away`), ...moveOn(sessions)];
  },
  async expire(sessions, name) {
    await inState(sessions.require(name), ...LIVE).client.session.expire();
    return moveOn(sessions);
  },
};

export const session = command({
  name: 'session',
  summary: 'Work with several sessions in one shell',
  details:
    'new opens one and switches to it; use switches; list shows them all; close ends one. drop cuts its link, so that ' +
    'it lives on until its timeout; resume reconnects it; expire ends it as the timeout would. The first is called main.',
  args: {
    action: required(kinds.choice(ACTIONS.join('|'), ACTIONS)),
    name: optional(kinds.text('name', 'session')),
  },
  examples: ['session new b', 'session use main', 'session drop b', 'session list'],
  session: 'optional',
  endsNodes: true,
  holdsEvents: true,
  async *run({ action, name }, { shell: { sessions }, terminal }) {
    if (action === 'list') {
      if (name !== undefined) throw usageError('session list takes no name');
      return yield await listSessions(sessions, terminal?.columns);
    }
    if (name === undefined) throw usageError(`session ${action} needs the session's name`);
    const text = await actions[action](sessions, name);
    const named = sessions.require(name);
    yield { text, json: { action, name, id: named.client.session.id, state: stateOf(named) } };
  },
});
