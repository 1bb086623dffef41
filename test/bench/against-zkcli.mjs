import { projectFile } from '../support/processes.mjs';
import { delaying, startProxy } from '../support/proxy.mjs';
import { numbered, ZKSH } from '../support/zksh.mjs';
import { ZKCLI_ARGS } from '../support/zookeeper.mjs';
import { lastOutput, ms, row, sideBySide, table, timeProcess, versus } from './measure.mjs';
import { groupedTree, prepare, scriptFile } from './trees.mjs';

const LINES = 10_000;

/** One row: the same work by zkCli, by zksh in both text formats, and by a bare socket. */
export async function compare(target, { title, words = [], script, bare, before, lines = 0, rounds = 3, goal = '' }) {
  const input = script && scriptFile(script);
  const timed =
    (command, checked = true) =>
    async () => {
      await before?.();
      const elapsed = await timeProcess(command, input);
      const { stdout, stderr } = lastOutput();
      if (checked && (stdout + stderr).split('\n').length <= lines) throw new Error(`${title}: too little output`);
      return elapsed;
    };
  const ours = (format) => timed([process.execPath, ZKSH, ...target.args, '--format', format, ...words]);
  const socket =
    bare && timed([process.execPath, projectFile('test/bench/bare-socket.cjs'), target.port, ...bare], false);
  const times = await sideBySide(
    {
      zkCli: timed(['java', ...ZKCLI_ARGS, ...target.args, ...words]),
      modern: ours('modern'),
      classic: ours('classic'),
      ...(bare && { socket }),
    },
    rounds,
  );
  row(title, ms(times.zkCli), ...['modern', 'classic', 'socket'].map((name) => versus(times.zkCli, times[name])), goal);
}

export const comparisonTable = (title) =>
  table(title, 'Work', 'zkCli', 'zksh, modern', 'zksh, classic', 'bare socket', 'Goal');

function scripts(server) {
  return [
    {
      title: '10,000 creates',
      script: numbered(LINES, (i) => `create /s/n${i} value`),
      bare: ['create', '/s', LINES],
      before: () => prepare(server.args, ['deleteall /s', 'create /s']),
      lines: LINES,
    },
    { title: '10,000 gets', script: numbered(LINES, (i) => `get /s/n${i}`), bare: ['get', '/s', LINES], lines: LINES },
  ];
}

export async function core(server) {
  comparisonTable('Beside zkCli, on loopback');
  await prepare(server.args, ['create /s']);
  const [creates, gets] = scripts(server);
  const tree = groupedTree('/t', 100);
  await compare(server, {
    title: 'one-shot `ls /`',
    words: ['ls', '/'],
    bare: ['ls', '/'],
    lines: 1,
    rounds: 11,
    goal: '12x',
  });
  await compare(server, { ...creates, rounds: 5, goal: '7x' });
  await compare(server, { ...gets, rounds: 5, goal: '10x' });
  await prepare(server.args, tree);
  await compare(server, {
    title: '`ls -R`, 100,000 nodes',
    words: ['ls', '-R', '/t'],
    bare: ['walk', '/t'],
    lines: 100_000,
    goal: '25x',
  });
  await prepare(server.args, ['deleteall /t']);
  const before = () => prepare(server.args, tree);
  await compare(server, {
    title: '`deleteall`, 100,000 nodes',
    words: ['deleteall', '/t'],
    bare: ['deleteall', '/t'],
    before,
    goal: '12x',
  });
  await prepare(server.args, ['deleteall /s']);
}

export async function distant(server) {
  comparisonTable('Beside zkCli, through a proxy that adds 2 ms each way');
  await prepare(server.args, ['create /s']);
  const proxy = await startProxy(server.port, delaying(2));
  for (const work of scripts(server)) await compare(proxy, { ...work, rounds: 1, goal: '50x' });
  proxy.stop();
  await prepare(server.args, ['deleteall /s']);
}
