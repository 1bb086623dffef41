import type { asn1 } from 'node-forge';

/** What a key store or trust store holds, as PEM. */
export interface StoreContent {
  key?: string;
  /** The key's own certificate comes first. */
  certificates: string[];
}

const JKS_MAGIC = 0xfeedfeed;

function fromPem(text: string, password: string | undefined): StoreContent {
  const certificates = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  if (!text.includes('PRIVATE KEY-----')) return { certificates };
  const { createPrivateKey } = process.getBuiltinModule('node:crypto');
  try {
    const key = createPrivateKey({ key: text, passphrase: password ?? '' }).export({ type: 'pkcs8', format: 'pem' });
    return { key: key.toString(), certificates };
  } catch (error) {
    // Now and then a wrong password passes the cipher's check, and the key only looks malformed.
    throw text.includes('ENCRYPTED') ? new Error('wrong password') : error;
  }
}

async function fromJks(bytes: Buffer, password: string | undefined): Promise<StoreContent> {
  const { toPem } = await import('jks-js');
  const entries = Object.values(toPem(bytes, password as string));
  const own = entries.find(({ key }) => key);
  return fromPem([own?.key, own?.cert, ...entries.map(({ ca }) => ca)].join('\n'), undefined);
}

// Not Node's own reader: that needs a key, which a trust store lacks, and refuses the ciphers of Java 8's keytool.
async function fromPkcs12(bytes: Buffer, password = ''): Promise<StoreContent> {
  const { default: forge } = await import('node-forge');
  const { pki } = forge;
  const store = forge.pkcs12.pkcs12FromAsn1(forge.asn1.fromDer(bytes.toString('latin1')), password);
  const pem = (type: string, value: asn1.Asn1): string =>
    forge.pem.encode({ type, body: forge.asn1.toDer(value).getBytes() });
  // forge parses only RSA, and leaves anything else as it found it.
  const blocks = store.safeContents.flatMap(({ safeBags }) =>
    safeBags.map(({ type, cert, key, asn1: unparsed }) => {
      if (type === pki.oids.certBag) return cert ? pki.certificateToPem(cert) : pem('CERTIFICATE', unparsed);
      return key ? pki.privateKeyToPem(key) : pem('PRIVATE KEY', unparsed);
    }),
  );
  return fromPem(blocks.join('\n'), undefined);
}

/** The content decides the format, since Java reads JKS and PKCS12 under either name. */
export async function readStore(bytes: Buffer, password: string | undefined): Promise<StoreContent> {
  if (bytes.includes('-----BEGIN ')) return fromPem(bytes.toString(), password);
  if (bytes.length > 4 && bytes.readUInt32BE() === JKS_MAGIC) return fromJks(bytes, password);
  return fromPkcs12(bytes, password);
}
