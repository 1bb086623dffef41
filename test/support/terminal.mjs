import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { afterEach } from 'vitest';
import { describeWith, hasProgram } from './index.mjs';
import { scratchFile, scratchFolder, until } from './processes.mjs';
import { environment, ZKSH } from './zksh.mjs';

export const describeTerminal = (title, body) => describeWith('tmux', hasProgram('tmux', '-V'), title, body);

const open = [];

afterEach(() => {
  for (const terminal of open.splice(0)) terminal.close();
});

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

export const zkshCommand = (args) => [process.execPath, ZKSH, ...args].map(quoted).join(' ');

/** Runs a shell command in a tmux server of its own, and shows its exit status when it ends. */
export function openTerminal(command, env) {
  const socket = join(scratchFolder(), 'tmux');
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...args], { env: environment(env), encoding: 'utf8' });
  tmux('new-session', '-d', '-x', '100', '-y', '200', 'bash', '-c', `${command}; echo "[exit $?]"; sleep 600`);
  const terminal = {
    screen: (...flags) =>
      tmux('capture-pane', '-p', '-J', ...flags)
        .replace(/ +$/gm, '')
        .trimEnd(),
    type: (text) => tmux('send-keys', '-l', '--', text),
    press: (...keys) => tmux('send-keys', ...keys),
    enter(line) {
      terminal.type(line);
      terminal.press('Enter');
    },
    paste(text, { marked }) {
      tmux('load-buffer', scratchFile(text));
      tmux('paste-buffer', ...(marked ? ['-p'] : []));
    },
    sees: (pattern) =>
      until(
        () => terminal.screen().match(pattern),
        () => `${pattern} on:\n${terminal.screen()}`,
        20_000,
      ),
    close: () => spawnSync('tmux', ['-S', socket, 'kill-server']),
  };
  open.push(terminal);
  return terminal;
}

export async function openPrompt(args, env) {
  const terminal = openTerminal(zkshCommand(args), env);
  await terminal.sees(/(zk.*>|\d\])$/);
  return terminal;
}
