// The first run leaves its compiled code behind, so let that be a client that does the everyday things.
import { spawn, spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline';

const SCRIPT = 'create /a x\nset /a "y"\nget /a\nstat /a\nls /\nls -R /\ndelete /a\n';

export async function warmUp() {
  const env = { SystemRoot: process.env.SystemRoot };
  const server = spawn(process.execPath, ['bin/zksh.js', 'serve', '--memory', '--port', '0'], { env });
  for await (const line of createInterface(server.stdout)) {
    const address = /127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (!address) continue;
    const args = ['-server', address, '--format', 'modern', '--init', '-', 'ls', '/'];
    spawnSync(process.execPath, ['bin/zksh.js', ...args], { env, input: SCRIPT });
    break;
  }
  // Given the time, it would leave its own compiled code instead.
  server.kill('SIGKILL');
}
