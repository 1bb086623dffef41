import { closeSync, openSync } from 'node:fs';
import type { Credential } from '../client/login.ts';
import { Failure } from '../protocol/errors.ts';

async function askPassword(user: string): Promise<string> {
  try {
    if (process.platform !== 'win32') closeSync(openSync('/dev/tty', 'r'));
  } catch {
    throw new Failure(
      'Usage',
      `No terminal to ask for the password of ${user} on; set ZKSH_AUTH=digest:${user}:PASSWORD, or for a later server, put it in its profile`,
    );
  }
  const { default: terminal } = await import('readline-sync');
  return terminal.question(`Password for ${user}: `, {
    hideEchoBack: true,
    mask: '',
    keepWhitespace: true,
    history: false,
  });
}

/** Reads `digest:user[:password]`, and asks for a missing password on the terminal, even while a script is piped in. */
export async function parseAuth(spelled: string | undefined): Promise<Credential[]> {
  if (!spelled) return [];
  const [, user, password] = /^digest:([^:]+)(?::(.*))?$/s.exec(spelled) ?? [];
  if (user === undefined)
    throw new Failure('Usage', 'zksh: --auth and ZKSH_AUTH take digest:user or digest:user:password');
  // Keeps the password out of the process list from here on.
  if (password !== undefined) process.title = 'zksh';
  return [{ scheme: 'digest', credentials: Buffer.from(`${user}:${password ?? (await askPassword(user))}`) }];
}
