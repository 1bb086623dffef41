import { BlockList, isIP } from 'node:net';
import { type Acl, type AclEntry, type Identity, isAnyone, isOpen } from '../protocol/acl.ts';
import { Code, ZkError } from '../protocol/errors.ts';
import { hashOrder, stringHash, tableSize } from '../protocol/hash-order.ts';

/** Passes every check. */
export const SUPER_USER: Identity = { scheme: 'super', id: '' };

/** Who is asking. */
export interface Caller {
  session: bigint;
  identities: readonly Identity[];
}

/** `identities` with one more, in the order in which a real server lists them. */
export function withIdentity(identities: readonly Identity[], added: Identity): readonly Identity[] {
  if (identities.some(({ scheme, id }) => scheme === added.scheme && id === added.id)) return identities;
  const hashOf = ({ scheme, id }: Identity): number => (Math.imul(37, 629 + stringHash(scheme)) + stringHash(id)) | 0;
  return hashOrder([...identities, added], tableSize(16, identities.length + 2), hashOf);
}

const familyOf = (address: string): 'ipv4' | 'ipv6' => (address.includes(':') ? 'ipv6' : 'ipv4');

/** `address[/bits]`, or undefined if it is malformed. */
function parseSubnet(id: string): BlockList | undefined {
  const [, spelled = '', bits] = /^([^/%]+)(?:\/(\d+))?$/.exec(id) ?? [];
  // ZooKeeper reads 010.0.0.1 as decimal.
  const address = spelled.includes(':') ? spelled : spelled.replace(/\b0+(?=\d)/g, '');
  const width = isIP(address) === 6 ? 128 : 32;
  if (!isIP(address) || Number(bits) > width) return undefined;
  const subnet = new BlockList();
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

export function demand(acl: Acl, perms: number, { identities }: Caller): void {
  if (!permits(acl, perms, identities)) throw new ZkError(Code.NoAuth);
}

function isValid(entry: AclEntry): boolean {
  if (entry.scheme === 'digest') return /^[^:]*:[^:]+:*$/.test(entry.id);
  return entry.scheme === 'ip' ? parseSubnet(entry.id) !== undefined : isAnyone(entry);
}

/** The ACL that gets stored: duplicates dropped, and `auth` replaced by the caller's digest identities. */
export function resolveAcl(acl: Acl, { identities }: Caller): Acl {
  if (isOpen(acl)) return acl;
  const distinct = new Map(acl.map((entry) => [JSON.stringify([entry.perms, entry.scheme, entry.id]), entry]));
  const authenticated = identities.filter(({ scheme }) => scheme === 'digest');
  const resolved = [...distinct.values()].flatMap((entry) => {
    if (entry.scheme === 'auth' ? authenticated.length === 0 : !isValid(entry)) throw new ZkError(Code.InvalidACL);
    return entry.scheme === 'auth'
      ? authenticated.map(({ scheme, id }) => ({ perms: entry.perms, scheme, id }))
      : entry;
  });
  if (resolved.length === 0) throw new ZkError(Code.InvalidACL);
  return resolved;
}

/** Without the admin permission, a reader sees no password hashes. */
export const maskDigests = (acl: Acl): Acl =>
  acl.map((entry) => (entry.scheme === 'digest' ? { ...entry, id: entry.id.replace(/:.*/, ':x') } : entry));
