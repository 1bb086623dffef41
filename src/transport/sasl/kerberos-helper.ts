import { lookup, lookupService } from 'node:dns/promises';
import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { causeOf } from '../../base/failure.ts';
import type { Dialled } from '../../protocol/link.ts';
import { type Credentials, type Gssapi, KerberosError, KRB5, loadGssapi, type SecurityContext } from './gssapi.ts';

export interface KerberosSettings {
  /** A krb5.conf in place of the usual one. */
  configFile?: string;
  /** Who logs in; by default, whoever the cache's ticket is for. */
  principal?: string;
  /** A ticket cache to try first; without a name, the usual one. */
  cache?: { name?: string };
  /** A keytab to fall back on; without a name, the usual one. */
  keytab?: { name?: string };
  service: {
    name: string;
    /** The same for all servers. Without it, each goes by its own host. */
    instance?: string;
    /** A host goes by the name that its address has in DNS. */
    canonicalize: boolean;
    realm?: string;
  };
}

/** Each request and report is a line of JSON, with its token in base64. */
export type HelperRequest = { settings: KerberosSettings; dialled: Dialled } | { challenge: string };
export type HelperReport =
  { token: string; service: string } | { awaited: string } | { fault: string; mayPass: boolean };

/** Written at once, since a call that blocks may follow. */
const report = (message: HelperReport): unknown => writeSync(1, `${JSON.stringify(message)}\n`);

/** The first byte of an offer, and of the answer: later frames go unwrapped, which is all that ZooKeeper can do. */
const NO_SECURITY_LAYER = 1;

/** The helper process's whole work: one login's tokens. */
export async function runKerberosHelper(): Promise<void> {
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const request = async () => JSON.parse((await lines.next()).value);
  try {
    const { settings, dialled } = await request();
    const { context, service, ticket } = await begin(await loadGssapi(), settings, dialled);
    const exchange = async (token: Buffer): Promise<Buffer> => {
      report({ token: token.toString('base64'), service });
      return Buffer.from((await request()).challenge, 'base64');
    };
    const proof = await exchange(ticket);
    const offer = context.unwrap(await exchange(acknowledge(context, proof, service)));
    if (!(offer[0] & NO_SECURITY_LAYER)) throw new Error('the server wants every frame signed or sealed');
    await exchange(context.wrap(Buffer.of(NO_SECURITY_LAYER, 0, 0, 0)));
  } catch (error) {
    report({ fault: causeOf(error), mayPass: hasCode(error, KRB5.kdcUnreachable) });
  }
}

function acknowledge(context: SecurityContext, proof: Buffer, service: string): Buffer {
  try {
    return context.step(proof);
  } catch {
    // For another mechanism's challenge, the library's own message is "Success".
    throw new Error(`the server did not prove that it is ${service}; it may take only DIGEST-MD5 logins`);
  }
}

const hasCode = (error: unknown, code: number): boolean => error instanceof KerberosError && error.code === code;

async function begin(
  gssapi: Gssapi,
  settings: KerberosSettings,
  dialled: Dialled,
): Promise<{ context: SecurityContext; service: string; ticket: Buffer }> {
  const { name, instance, canonicalize, realm } = settings.service;
  const host = (instance ?? (canonicalize ? await canonicalName(dialled) : dialled.host))
    .toLowerCase()
    .replace(/\.$/, '');
  report({ awaited: 'the KDC' });
  const credentials = credentialsOf(gssapi, settings);
  const askFor = (inRealm: string) => {
    const service = `${name}/${host}@${inRealm}`;
    try {
      const context = gssapi.contextFor(credentials, service);
      return { context, service, ticket: context.step() };
    } catch (error) {
      if (!hasCode(error, KRB5.unknownService)) throw error;
      throw new Error(`the KDC knows no service ${service}; set zookeeper.server.principal to the server's name`);
    }
  };
  // The Java client drops a realm that it is given and goes by krb5.conf, so a stale one must do no harm here either.
  try {
    return askFor(gssapi.realmOf(host));
  } catch (error) {
    if (realm === undefined || hasCode(error, KRB5.kdcUnreachable)) throw error;
    return askFor(realm);
  }
}

/** As in Java, an address's name counts only if it leads back to the address. */
async function canonicalName({ host, address }: Dialled): Promise<string> {
  report({ awaited: `DNS about the name of ${address}` });
  try {
    const { hostname } = await lookupService(address, 0);
    return (await lookup(hostname, { all: true })).some((each) => each.address === address) ? hostname : host;
  } catch {
    return host;
  }
}

function credentialsOf(gssapi: Gssapi, { principal, cache, keytab }: KerberosSettings): Credentials {
  try {
    if (cache) return fromCache(gssapi, principal, cache.name);
  } catch (error) {
    if (!keytab) throw error;
  }
  if (principal === undefined) throw new Error('there is no ticket, and a keytab needs a principal in the JAAS file');
  const file = keytab?.name ?? gssapi.defaultKeytab();
  try {
    // GSSAPI would blame a missing file or key on the ticket cache.
    gssapi.checkKeytab(file, principal);
    // Any other cache could already hold a ticket, which would win over the keytab.
    return gssapi.acquire(principal, { client_keytab: file, ccache: 'MEMORY:zksh' });
  } catch (error) {
    if (hasCode(error, KRB5.kdcUnreachable)) throw error;
    const isStale = hasCode(error, KRB5.preauthFailed) || hasCode(error, KRB5.badIntegrity);
    throw new Error(`cannot use the keytab ${file}: ${isStale ? 'the KDC has another key by now' : causeOf(error)}`);
  }
}

function fromCache(gssapi: Gssapi, principal: string | undefined, name: string | undefined): Credentials {
  let credentials: Credentials;
  try {
    credentials = gssapi.acquire(principal, name === undefined ? {} : { ccache: name });
  } catch (error) {
    const advice = principal === undefined ? '; run kinit' : ` for that principal; run kinit ${principal}`;
    throw new Error(`there is no ticket${advice} (${causeOf(error)})`);
  }
  if (credentials.secondsLeft > 0) return credentials;
  throw new Error('the ticket has expired; run kinit');
}
