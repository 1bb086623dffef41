import { serverIdAt } from '../../client/server-id.ts';
import { type Host, hostName, parseAddress } from '../../protocol/address.ts';
import type { Endpoint } from '../../protocol/link.ts';
import { ops } from '../../protocol/ops.ts';
import { CONFIG_NODE } from '../../protocol/paths.ts';
import type { Context } from '../../shell/context.ts';
import { answerWait } from './answers.ts';

interface Member {
  id: number;
  host: string;
  plain: Host | undefined;
  secure: Host | undefined;
}

/** A member that the configuration gives no way to ask. */
export interface Unlisted {
  name: string;
  reason: string;
}

/** From lines such as `server.1=zk1:2888:3888:participant;0.0.0.0:2181;0.0.0.0:2281`. Either client port may be left out. */
function membersIn(configuration: string): Member[] {
  const lines = configuration.matchAll(/^server\.(\d+)=(?:\[([^\]]+)\]|([^:|]+))[^;\n]*;?([^;\n]*);?(.*)$/gm);
  return [...lines].map(([, id, bracketed, named, plain, secure]) => {
    const host = bracketed ?? named;
    const clientAddress = (spelled: string): Host | undefined => {
      const [, own = '', port] = /^(?:\[?(.*?)\]?:)?(\d+)$/.exec(spelled.trim()) ?? [];
      return port ? { host: /^[0.:]*$/.test(own) ? host : own, port: Number(port) } : undefined;
    };
    return { id: Number(id), host, plain: clientAddress(plain), secure: clientAddress(secure) };
  });
}

async function readMembers({ client, backend, shell }: Context): Promise<Member[]> {
  const own = client.session.state.startsWith('CONNECTED') ? undefined : shell.sessions.openUnnamed(backend);
  const read = async (): Promise<string> =>
    String((await ((await own) ?? client).outside.send(ops.getData, { path: CONFIG_NODE, watch: false })).data);
  // An ensemble without a quorum gives no session, and is the one most worth looking at.
  const members = await read().then(membersIn, () => []);
  await own?.then(
    ({ session }) => session.close(),
    () => {},
  );
  return members;
}

const canonical = (host: string): string => (host === 'localhost' ? '127.0.0.1' : host);
const isSameHost = (a: string, b: string): boolean => canonical(a) === canonical(b);
const isSame = (a: Host, b: Host | undefined): boolean => a.port === b?.port && isSameHost(a.host, b.host);

/** The servers that were named, and any others that the ensemble's configuration lists. */
export async function membersOf(context: Context): Promise<(Endpoint | Unlisted)[]> {
  const { session, endpointAt, isSecure } = context.backend;
  const named = session.endpoints;
  const members = endpointAt ? await readMembers(context) : [];
  if (!endpointAt || members.length <= named.length) return [...named];
  const hosts = named.map(({ name }) => parseAddress(name).hosts[0]);
  const idAt = (endpoint: Endpoint): Promise<number | undefined> => serverIdAt(endpoint, answerWait(context));
  const membersOn = (host: string): Member[] => members.filter((member) => isSameHost(member.host, host));

  // A server may have been named by an alias, or by a port that the configuration lacks.
  const namedIds = await Promise.all(
    hosts.map(async (host, i) => {
      const onHost = membersOn(host.host);
      const listed = members.find(({ plain, secure }) => isSame(host, plain) || isSame(host, secure));
      return listed?.id ?? (await idAt(named[i])) ?? (onHost.length === 1 ? onHost[0].id : undefined);
    }),
  );

  const reach = async ({ id, host, plain, secure }: Member): Promise<Endpoint | Unlisted> => {
    const unlisted = (reason: string): Unlisted => ({ name: `server.${id}`, reason });
    const listed = isSecure ? secure : plain;
    if (listed) return endpointAt(listed, isSecure === true);
    if (secure) return unlisted(`${hostName(secure)} takes only TLS`);
    // A port that is set by `clientPort` or `secureClientPort` may not be listed, but most members have the same one.
    const guess = { host, port: hosts[0].port };
    const guessed = hosts.some((each) => isSame(each, guess)) ? undefined : await endpointAt(guess, isSecure === true);
    const isOnlyWay = !plain && membersOn(host).length === 1;
    if (guessed && (isOnlyWay || (await idAt(guessed)) === id)) return guessed;
    return plain ? endpointAt(plain, false) : unlisted('no client port is listed');
  };

  const others = members.filter(({ id }) => !namedIds.includes(id));
  return [...named, ...(await Promise.all(others.map(reach)))];
}

/** Those of the members that can be asked. */
export const serversOf = async (context: Context): Promise<Endpoint[]> =>
  (await membersOf(context)).filter((member) => 'open' in member);
