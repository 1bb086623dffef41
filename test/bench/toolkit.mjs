import { join } from 'node:path';
import { launch, projectFile, scratchFolder, sleep, until } from '../support/processes.mjs';
import { delaying, startProxy } from '../support/proxy.mjs';
import { startServing } from '../support/serve.mjs';
import { ZKCLI_ARGS } from '../support/zookeeper.mjs';
import { ms, row, sideBySide, table, timeProcess, timeZksh, versus } from './measure.mjs';
import { groupedTree, prepare } from './trees.mjs';

const zkCliWalk = (server) => timeProcess(['java', ...ZKCLI_ARGS, ...server.args, 'ls', '-R', '/t']);

/** zkCli has none of these commands, so its walk of the same tree is the yardstick. */
export async function toolkit(real) {
  const proxy = await startProxy(real.port, delaying(2));
  const served = await startServing(['--data', scratchFolder()]);
  for (const server of [real, served]) await prepare(server.args, groupedTree('/t', 100));
  const { zkCli } = await sideBySide({ zkCli: () => zkCliWalk(real) }, 3);
  const title = `The toolkit on 100,000 nodes, beside zkCli's \`ls -R\` on loopback (${ms(zkCli)})`;
  table(title, 'Command', 'ZooKeeper', 'Through the 2 ms proxy', '`zksh serve`', 'Goal');
  const file = join(scratchFolder(), 'export');
  for (const [line, goal = '', undo] of [
    ['tree /t', '20x'],
    ['find /t --name n99*', '20x'],
    ['find /t --size +8'],
    ['grep value-99 /t', '8x'],
    ['du /t', '8x'],
    ['export /t FILE', '2.5x'],
    ['import FILE /u', '5x', 'deleteall /u'],
    ['diff /t FILE'],
    ['cp -r /t /u', '', 'deleteall /u'],
    ['mv /t /u', '', 'mv /u /t'],
  ]) {
    const on = (server) => async () => {
      const elapsed = await timeZksh([...server.args, ...line.replace('FILE', file).split(' ')]);
      if (undo) await prepare(server.args, [undo]);
      return elapsed;
    };
    const times = await sideBySide({ real: on(real), proxy: on(proxy), served: on(served) }, undo ? 1 : 3);
    row(`\`${line}\``, versus(zkCli, times.real), ms(times.proxy), ms(times.served), goal);
  }
  proxy.stop();
  await served.stop();
}

/** What a large walk costs the server's other users. */
export async function neighbour(server) {
  table("A second client's reads, during work on 100,000 nodes", 'Work', 'Median', '99th percentile', 'Slowest');
  await prepare(server.args, groupedTree('/t', 100));
  const ours = (line) => () => timeZksh([...server.args, ...line.split(' ')]);
  for (const [title, work] of [
    ['none', () => sleep(2000)],
    ["zkCli's `ls -R`", () => zkCliWalk(server)],
    ['`ls -R`', ours('ls -R /t')],
    ['`ls -R` with `--rate 20000`', ours('--rate 20000 ls -R /t')],
    ['`export`', ours('export /t -')],
    ['`deleteall`', ours('deleteall /t')],
  ]) {
    const probe = launch(process.execPath, [projectFile('test/bench/bare-socket.cjs'), server.port, 'probe', '/']);
    await until(() => probe.output().includes('ready'));
    await work();
    const times = JSON.parse((await probe.end()).stdout.split('\n')[1]).sort((a, b) => a - b);
    row(title, ...[0.5, 0.99, 1].map((share) => ms(times[Math.ceil(share * times.length) - 1])));
  }
}
