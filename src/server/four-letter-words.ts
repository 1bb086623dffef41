import { hex } from '../protocol/stat.ts';
import { COMPATIBLE_VERSION } from '../protocol/version.ts';
import type { Connection } from './connection.ts';
import type { Server } from './server.ts';
import { MAX_TIMEOUT, MIN_TIMEOUT } from './sessions.ts';

// Parsers expect a build date after the version. Ours is fixed, and tells nothing about the machine.
const FULL_VERSION = `${COMPATIBLE_VERSION}, built on 1970-01-01 00:00 UTC`;

const lines = (...list: (string | string[])[]): string => `${list.flat().join('\n')}\n`;

const pairs = (separator: string, values: Record<string, unknown>): string[] =>
  Object.entries(values).map(([key, value]) => `${key}${separator}${value}`);

const outstanding = (server: Server): number =>
  [...server.connections].reduce((sum, { traffic }) => sum + traffic.waiting, 0);

/** A real server counts the root twice. */
const nodeCount = (server: Server): number => server.tree.nodeCount + 1;

function summary(server: Server): string[] {
  const { traffic } = server;
  return pairs(': ', {
    'Latency min/avg/max': `${traffic.minLatency}/${traffic.averageLatency}/${traffic.maxLatency}`,
    Received: traffic.received,
    Sent: traffic.sent,
    Connections: server.connections.size,
    Outstanding: outstanding(server),
    Zxid: hex(server.tree.lastZxid),
    Mode: 'standalone',
    'Node count': nodeCount(server),
  });
}

function describe({ peer, traffic, held, openedAt }: Connection, full: boolean): string {
  const counts = { queued: traffic.waiting, recved: traffic.received, sent: traffic.sent };
  const session = held && {
    sid: hex(held.id),
    est: openedAt,
    to: held.timeout,
    minlat: traffic.minLatency,
    avglat: Math.round(traffic.averageLatency),
    maxlat: traffic.maxLatency,
  };
  const host = peer.address.includes(':') ? `[${peer.address}]` : peer.address;
  return ` /${host}:${peer.port}[${held ? 1 : 0}](${pairs('=', { ...counts, ...(full && session) }).join(',')})`;
}

const clients = (server: Server, full: boolean): string[] =>
  [...server.connections].map((each) => describe(each, full));

function monitor(server: Server): string {
  const { traffic, tree } = server;
  let dataSize = 0;
  for (const [path, node] of tree.nodes()) dataSize += path.length + node.dataLength;
  return lines(
    pairs('\t', {
      zk_version: FULL_VERSION,
      zk_server_state: 'standalone',
      zk_avg_latency: traffic.averageLatency,
      zk_max_latency: traffic.maxLatency,
      zk_min_latency: traffic.minLatency,
      zk_packets_received: traffic.received,
      zk_packets_sent: traffic.sent,
      zk_num_alive_connections: server.connections.size,
      zk_outstanding_requests: outstanding(server),
      zk_znode_count: nodeCount(server),
      zk_watch_count: [...server.watches].length,
      zk_ephemerals_count: tree.owners().reduce((sum, owner) => sum + tree.ephemeralsOf(owner).length, 0),
      zk_approximate_data_size: dataSize,
      zk_global_sessions: server.sessions.all().length,
      zk_uptime: Date.now() - server.startedAt,
    }),
  );
}

function watchSummary(server: Server): string {
  const watches = [...server.watches];
  const distinct = (key: 'watcher' | 'path'): number => new Set(watches.map((watch) => watch[key])).size;
  return lines(
    `${distinct('watcher')} connections watching ${distinct('path')} paths`,
    `Total watches:${watches.length}`,
  );
}

function dump(server: Server): string {
  const sessions = server.sessions.all();
  const owners = server.tree.owners();
  return lines(
    'SessionTracker dump:',
    `Global Sessions(${sessions.length}):`,
    sessions.map(({ id, timeout }) => `${hex(id)}\t${timeout}ms`),
    'ephemeral nodes dump:',
    `Sessions with Ephemerals (${owners.length}):`,
    owners.flatMap((owner) => [`${hex(owner)}:`, ...server.tree.ephemeralsOf(owner).map((path) => `\t${path}`)]),
    'Connections dump:',
    [...server.connections].map(
      ({ peer, session }) => `\tip: /${peer.address}:${peer.port} sessionId: ${hex(session)}`,
    ),
  );
}

const words: Record<string, (server: Server) => string> = {
  ruok: () => 'imok',
  isro: () => 'rw',
  srvr: (server) => lines(`Zookeeper version: ${FULL_VERSION}`, summary(server)),
  stat: (server) =>
    lines(`Zookeeper version: ${FULL_VERSION}`, 'Clients:', clients(server, false), '', summary(server)),
  cons: (server) => lines(clients(server, true), ''),
  envi: () => lines('Environment:', `zookeeper.version=${FULL_VERSION}`),
  conf: (server) =>
    lines(
      pairs('=', {
        clientPort: server.port,
        secureClientPort: -1,
        tickTime: MIN_TIMEOUT / 2,
        maxClientCnxns: 0,
        minSessionTimeout: MIN_TIMEOUT,
        maxSessionTimeout: MAX_TIMEOUT,
        serverId: 0,
      }),
    ),
  mntr: monitor,
  wchs: watchSummary,
  dump,
};

const OTHER_WORDS = ['crst', 'dirs', 'gtmk', 'hash', 'srst', 'stmk', 'wchc', 'wchp'];

/** The answer to a four-letter word. Anything else gets none, as from a real server. */
export function answerWord(server: Server, word: string): string {
  if (OTHER_WORDS.includes(word)) return lines(`${word} is not executed because it is not in the whitelist.`);
  return Object.hasOwn(words, word) ? words[word](server) : '';
}
