import { Code, hasCode } from '../protocol/errors.ts';
import { ops } from '../protocol/ops.ts';
import type { Connection } from './connection.ts';
import { SessionEndedError } from './errors.ts';

export interface SaslLogin {
  username: string;
  password: string;
}

const DIGEST_URI = 'zookeeper/zk-sasl-md5';

const quote = (value: string): string => `"${value.replace(/["\\]/g, '\\$&')}"`;

const directive = (challenge: string, name: string): string | undefined =>
  new RegExp(`(?:^|,)${name}="?([^",]*)`).exec(challenge)?.[1];

/** Logs in with DIGEST-MD5 (RFC 2831), and checks that the server knows the password too. */
export async function saslLogin(connection: Connection, { username, password }: SaslLogin): Promise<void> {
  const { createHash, randomBytes } = process.getBuiltinModule('node:crypto');
  const md5 = (...parts: (string | Buffer)[]): Buffer =>
    parts.reduce((hash, part) => hash.update(part), createHash('md5')).digest();
  const refuse = (reason: string): never => {
    throw new SessionEndedError('AuthFailed', `SASL login as ${username} failed: ${reason}`);
  };
  const exchange = async (token: string): Promise<string> => {
    try {
      const reply = await connection.ask(ops.sasl, { token: Buffer.from(token) });
      return reply.token?.toString() ?? refuse('the server has no SASL login set up, or refused the password');
    } catch (error) {
      if (hasCode(error, Code.AuthFailed) || hasCode(error, Code.SessionClosedRequireSasl))
        refuse('wrong user name or password');
      throw error;
    }
  };

  const challenge = await exchange('');
  const realm = directive(challenge, 'realm') ?? '';
  const nonce = directive(challenge, 'nonce') ?? refuse('the server does not offer DIGEST-MD5');
  const cnonce = randomBytes(24).toString('base64');
  // The RFC hashes a name or password as Latin-1 whenever it fits.
  const encoded = (text: string): Buffer => Buffer.from(text, /[\u0100-\uffff]/.test(text) ? 'utf8' : 'latin1');
  const secret = md5(md5(encoded(username), ':', encoded(realm), ':', encoded(password)), `:${nonce}:${cnonce}`);
  const proof = (method: string): string =>
    md5(
      `${secret.toString('hex')}:${nonce}:00000001:${cnonce}:auth:`,
      md5(`${method}:${DIGEST_URI}`).toString('hex'),
    ).toString('hex');

  const answer = await exchange(
    `charset=utf-8,username=${quote(username)},realm=${quote(realm)},nonce="${nonce}",nc=00000001,` +
      `cnonce="${cnonce}",digest-uri="${DIGEST_URI}",maxbuf=65536,response=${proof('AUTHENTICATE')},qop=auth`,
  );
  if (directive(answer, 'rspauth') !== proof('')) refuse('the server could not prove that it knows the password');
}
