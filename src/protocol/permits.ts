import { type BlockList, isIP } from 'node:net';
import { type Acl, type AclEntry, type Identity, isAnyone } from './acl.ts';

/** Passes every check. */
export const SUPER_USER: Identity = { scheme: 'super', id: '' };

const familyOf = (address: string): 'ipv4' | 'ipv6' => (address.includes(':') ? 'ipv6' : 'ipv4');

/** `address[/bits]`, or undefined if it is malformed. */
export function parseSubnet(id: string): BlockList | undefined {
  const [, spelled = '', bits] = /^([^/%]+)(?:\/(\d+))?$/.exec(id) ?? [];
  // ZooKeeper reads 010.0.0.1 as decimal.
  const address = spelled.includes(':') ? spelled : spelled.replace(/\b0+(?=\d)/g, '');
  const width = isIP(address) === 6 ? 128 : 32;
  // Nor does it know IPv6's dotted ending.
  if (!isIP(address) || /:.*\./.test(address) || Number(bits) > width) return undefined;
  // Merely importing it would load it, in every run.
  const subnet = new (process.getBuiltinModule('node:net').BlockList)();
  subnet.addSubnet(address, Number(bits ?? width), familyOf(address));
  return subnet;
}

function matches(entry: AclEntry, held: Identity): boolean {
  if (entry.scheme !== held.scheme) return false;
  if (entry.id === held.id) return true;
  if (entry.scheme !== 'ip' || familyOf(entry.id) !== familyOf(held.id)) return false;
  return parseSubnet(entry.id)?.check(held.id, familyOf(held.id)) ?? false;
}

/** Whether the ACL grants any of the bits in `perms`. Nothing is inherited. */
export function permits(acl: Acl, perms: number, identities: readonly Identity[]): boolean {
  for (const entry of acl) {
    if (entry.perms & perms && (isAnyone(entry) || identities.some((held) => matches(entry, held)))) return true;
  }
  return acl.length === 0 || identities.includes(SUPER_USER);
}

/** Without the admin permission, a reader sees no password hashes. */
export const maskDigests = (acl: Acl): Acl =>
  acl.map((entry) => (entry.scheme === 'digest' ? { ...entry, id: entry.id.replace(/:.*/, ':x') } : entry));

export const isMasked = (acl: Acl): boolean => acl.some(({ scheme, id }) => scheme === 'digest' && id.endsWith(':x'));

export const isLoggedIn = (identities: readonly Identity[]): boolean =>
  identities.some(({ scheme }) => ['digest', 'sasl', 'x509'].includes(scheme));
