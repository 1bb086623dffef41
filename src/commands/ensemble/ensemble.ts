import { causeOf, Failure } from '../../base/failure.ts';
import type { Endpoint } from '../../protocol/link.ts';
import { command } from '../../shell/command.ts';
import type { Context } from '../../shell/context.ts';
import { table } from '../../shell/result.ts';
import { ask, assertChosen } from './answers.ts';
import { membersOf, type Unlisted } from './members.ts';

type Status = Record<string, string | number | undefined>;

/** Undefined where `mntr` is not allowed, or the server is from before 3.6. */
async function digestMismatchesAt(context: Context, endpoint: Endpoint): Promise<number | undefined> {
  const count = /^zk_digest_mismatches_count\s+(\d+)/m.exec(await ask(context, endpoint, 'mntr').catch(() => ''))?.[1];
  return count === undefined ? undefined : Number(count);
}

async function statusOf(context: Context, endpoint: Endpoint | Unlisted): Promise<Status> {
  const server = endpoint.name;
  if ('reason' in endpoint) return { server, role: 'not asked', reason: endpoint.reason };
  try {
    const answer = await ask(context, endpoint, 'srvr');
    const field = (label: string): string | undefined => new RegExp(`^${label}: (.*)$`, 'm').exec(answer)?.[1];
    if (!field('Mode'))
      return { server, role: 'not serving', problem: answer.trim().split('\n')[0] || 'it closed the connection' };
    const [min, average, max] = (field('Latency min/avg/max') ?? '').split('/').map(Number);
    const digestMismatches = await digestMismatchesAt(context, endpoint);
    return {
      server,
      role: field('Mode'),
      zxid: field('Zxid'),
      minLatency: min,
      avgLatency: average,
      maxLatency: max,
      connections: Number(field('Connections')),
      nodes: Number(field('Node count')),
      version: /^[\d.]+/.exec(field('Zookeeper version') ?? '')?.[0],
      digestMismatches,
      problem: digestMismatches
        ? `its data has diverged from the leader's (digest mismatches: ${digestMismatches})`
        : undefined,
    };
  } catch (error) {
    context.signal.throwIfAborted();
    return { server, role: 'unreachable', problem: causeOf(error) };
  }
}

const HEADINGS = ['SERVER', 'ROLE', 'ZXID', 'LATENCY MIN/AVG/MAX', 'CONNECTIONS', 'NODES', 'VERSION', 'DIGEST'];

function rowOf(status: Status): string[] {
  const { server, role, zxid, minLatency, avgLatency, maxLatency, connections, nodes, version } = status;
  if (!('nodes' in status)) return [server, role].map(String);
  const digest = status.digestMismatches === undefined ? '?' : status.digestMismatches ? 'DIVERGED' : 'ok';
  const latency = [minLatency, Math.round(Number(avgLatency) * 10) / 10, maxLatency].join('/');
  return [server, role, zxid, latency, connections, nodes, version, digest].map(String);
}

export const ensembleTable = command({
  name: 'ensemble',
  summary: "Show each server's role, zxid, latency and connections",
  details:
    'It asks the servers of the connect string and of the configuration. It fails if any is not serving, or counts digest mismatches, which takes the word mntr.',
  examples: ['ensemble'],
  session: 'unused',
  onlyPrints: true,
  async *run(_, context) {
    assertChosen(context);
    const servers = await Promise.all((await membersOf(context)).map((endpoint) => statusOf(context, endpoint)));
    const unasked = servers
      .filter(({ reason }) => reason)
      .map(({ server, reason }) => `${server} was not asked: ${reason}. Name it in -server.`);
    yield { text: [...(await table([HEADINGS, ...servers.map(rowOf)])), ...unasked], json: servers };
    const problems = servers.filter(({ problem }) => problem).map(({ server, problem }) => `${server}: ${problem}`);
    if (problems.length > 0) throw new Failure('Unhealthy', problems.join('; '));
  },
});
