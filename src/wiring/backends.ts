import { resolve } from 'node:path';
import { RateLimit } from '../client/rate.ts';
import type { Credential, SessionOptions } from '../client/session.ts';
import { SUPER_SCHEME } from '../protocol/acl.ts';
import type { Backend } from '../shell/backend.ts';
import { type Address, hostName, parseAddress } from '../transport/address.ts';
import { tcpEndpoint } from '../transport/tcp.ts';
import { ClientSettings } from './client-settings.ts';
import { parseAuth } from './credentials.ts';
import type { Options } from './options.ts';

/** The session options that do not depend on where the tree is. */
export type Tuning = Omit<SessionOptions, 'endpoints'>;

/** The backend that the options ask for. Nothing is connected yet. */
export async function openBackend(options: Options): Promise<Backend> {
  const settings = await ClientSettings.load(options);
  const home = options.server === undefined ? undefined : parseAddress(options.server);
  const credentials = await parseAuth(options.auth ?? process.env.ZKSH_AUTH);
  const tuning: Tuning = {
    timeout: options.timeout,
    allowReadOnly: options.r,
    waitForConnection: options.waitforconnection,
    maxRequest: settings.size('jute.maxbuffer'),
    rate: options.rate ? new RateLimit(options.rate) : undefined,
  };

  const credentialsFor = ({ hosts }: Address): Credential[] =>
    hosts.every((host) => home?.hosts.map(hostName).includes(hostName(host))) ? credentials : [];

  async function dial(spelled: string): Promise<Backend> {
    const address = parseAddress(spelled);
    const jaasFile =
      settings.flag('zookeeper.sasl.client') === false ? undefined : settings.text('java.security.auth.login.config');
    const sasl = jaasFile ? (await import('./jaas.ts')).loginFromJaas(jaasFile, settings) : undefined;
    const endpoints = settings.flag('zookeeper.client.secure')
      ? await (await import('./tls-settings.ts')).secureEndpoints(address.hosts, settings)
      : address.hosts.map(tcpEndpoint);
    return {
      description: `ZooKeeper at ${spelled}`,
      address: spelled,
      embedded: false,
      chroot: address.chroot,
      session: { ...tuning, endpoints, sasl, credentials: credentialsFor(address) },
      dial,
    };
  }

  if (options.server !== undefined) return dial(options.server);
  const own = options.super ? [...credentials, SUPER_CREDENTIAL] : credentials;
  // The embedded server has the default limit, whatever the settings say of others.
  return { ...(await embeddedBackend(options, { ...tuning, maxRequest: undefined, credentials: own })), dial };
}

export const SUPER_CREDENTIAL: Credential = { scheme: SUPER_SCHEME, credentials: null };

export async function treeFolder({ data }: Options): Promise<string> {
  return data === undefined ? (await import('./folders.ts')).localTreeFolder() : resolve(data);
}

async function embeddedBackend(options: Options, tuning: Tuning): Promise<Backend> {
  if (options.memory) return (await import('./embedded.ts')).memoryBackend(tuning);
  if (options.open !== undefined || options.at !== undefined) {
    const open = options.open ?? (await treeFolder(options));
    return (await import('./offline.ts')).offlineBackend({ ...options, open }, tuning);
  }
  return (await import('./local-tree.ts')).durableBackend(
    await treeFolder(options),
    options.data === undefined,
    tuning,
  );
}
