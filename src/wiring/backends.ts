import { RateLimit } from '../client/rate.ts';
import type { Credential, SessionOptions } from '../client/session.ts';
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
  const { memoryBackend } = await import('./embedded.ts');
  return { ...memoryBackend({ ...tuning, credentials }), dial };
}
