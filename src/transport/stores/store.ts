import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';

/** What a key store or trust store holds. */
export interface KeyStore {
  /** Those that the password opens. */
  keys: KeyObject[];
  hasLockedKey: boolean;
  certificates: X509Certificate[];
  /** As a trust store it vouches for these, and not for the issuers that came along with a key. */
  trusted: X509Certificate[];
}

const JKS_MAGIC = 0xfeedfeed;

const PEM_BLOCK = /-----BEGIN ([A-Z0-9 ]+)-----.*?-----END \1-----/gs;

function fromPem(text: string, passphrase = ''): KeyStore {
  const certificates: X509Certificate[] = [];
  const store: KeyStore = { keys: [], hasLockedKey: false, certificates, trusted: certificates };
  for (const [block, label] of text.matchAll(PEM_BLOCK)) {
    if (label.endsWith('CERTIFICATE')) certificates.push(new X509Certificate(block));
    if (!label.endsWith('PRIVATE KEY')) continue;
    try {
      store.keys.push(createPrivateKey({ key: block, passphrase }));
    } catch (error) {
      // Now and then a wrong password passes the cipher's check, and the key only looks malformed.
      if (!block.includes('ENCRYPTED')) throw error;
      store.hasLockedKey = true;
    }
  }
  return store;
}

/** The content decides the format, since Java reads JKS and PKCS12 under either name. */
export async function readStore(bytes: Buffer, password: string | undefined): Promise<KeyStore> {
  if (bytes.includes('-----BEGIN ')) return fromPem(bytes.toString(), password);
  if (bytes.length > 4 && bytes.readUInt32BE() === JKS_MAGIC)
    return (await import('./jks.ts')).fromJks(bytes, password);
  return (await import('./pkcs12.ts')).fromPkcs12(bytes, password);
}

/** A key with its certificate and that one's issuers, as PEM. */
export interface ClientKey {
  key: string;
  cert: string;
}

/** Where a server would accept several keys, Java takes the first in this order. */
const KEY_TYPES = ['ec', 'ed25519', 'ed448', 'rsa', 'rsa-pss', 'dsa'];

/** The keys that have a certificate, in the order in which to offer them. */
export function clientKeysIn({ keys, certificates }: KeyStore): ClientKey[] {
  const rank = (key: KeyObject): number => KEY_TYPES.indexOf(key.asymmetricKeyType ?? '');
  return keys
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((key) => {
      const own = certificates.find((each) => each.checkPrivateKey(key));
      if (!own) return [];
      const chain = new Map([[own.fingerprint256, own]]);
      // The loop also visits what it adds.
      for (const link of chain.values())
        for (const each of certificates) if (link.checkIssued(each)) chain.set(each.fingerprint256, each);
      return { key: key.export({ type: 'pkcs8', format: 'pem' }).toString(), cert: [...chain.values()].join('') };
    });
}
