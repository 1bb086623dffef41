// Not Node's own reader: that needs a key, which a trust store lacks, and refuses the ciphers of Java 8's keytool.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import forge from 'node-forge';
import { causeOf } from '../../base/failure.ts';
import type { KeyStore } from './store.ts';

type Node = forge.asn1.Asn1;
type Bag = forge.pkcs12.Bag;

const { asn1, pki, pkcs12 } = forge;

/** The attribute with which keytool marks a trusted certificate. forge keeps only those that it has a name for. */
pki.oids['2.16.840.1.113894.746875.1.1'] = 'trustedKeyUsage';

const partsOf = (node: Node): Node[] => node.value as Node[];
const sequence = (...parts: Node[]): Node => asn1.create(asn1.Class.UNIVERSAL, asn1.Type.SEQUENCE, true, parts);
const derOf = (node: Node): Buffer => Buffer.from(asn1.toDer(node).getBytes(), 'latin1');

const isPlain = (section: Node): boolean => asn1.derToOid(partsOf(section)[0].value as string) === pki.oids.data;

/** The items in a plain section, which is its type followed by their encoded sequence. */
const itemsOf = (section: Node): Node[] => partsOf(asn1.fromDer(partsOf(partsOf(section)[1])[0].value as string));

function plainSection(item: Node): Node {
  const type = asn1.create(asn1.Class.UNIVERSAL, asn1.Type.OID, false, asn1.oidToDer(pki.oids.data).getBytes());
  const octets = asn1.create(asn1.Class.UNIVERSAL, asn1.Type.OCTETSTRING, false, asn1.toDer(sequence(item)).getBytes());
  return sequence(type, asn1.create(asn1.Class.CONTEXT_SPECIFIC, 0, true, [octets]));
}

const bagsIn = (file: Node, password: string): Bag[] =>
  pkcs12.pkcs12FromAsn1(file, password).safeContents.flatMap(({ safeBags }) => safeBags);

/** forge gives up on a whole file at a secret key, or at a key under another password, so it gets each bag alone. */
function readableBags(file: Node, password: string): { bags: Bag[]; hasLockedKey: boolean } {
  const [version, content] = partsOf(file);
  const sections = itemsOf(content).flatMap((each) => (isPlain(each) ? itemsOf(each).map(plainSection) : each));
  let hasLockedKey = false;
  const bags = sections.flatMap((section) => {
    try {
      return bagsIn(sequence(version, plainSection(section)), password);
    } catch (error) {
      hasLockedKey ||= !causeOf(error).includes('Unsupported');
      return [];
    }
  });
  return { bags, hasLockedKey };
}

export function fromPkcs12(bytes: Buffer, password = ''): KeyStore {
  const file = asn1.fromDer(bytes.toString('latin1'));
  let bags: Bag[];
  let hasLockedKey = false;
  try {
    bags = bagsIn(file, password);
  } catch (error) {
    // The file's seal is checked first, so past that the password is right.
    if (/\bMAC\b|PFX/i.test(causeOf(error))) throw error;
    ({ bags, hasLockedKey } = readableBags(file, password));
  }
  // forge parses only RSA, and leaves anything else as it found it.
  const keys = bags
    .filter(({ type }) => type !== pki.oids.certBag)
    .map(({ key, asn1: unparsed }) =>
      createPrivateKey(key ? pki.privateKeyToPem(key) : { key: derOf(unparsed), format: 'der', type: 'pkcs8' }),
    );
  const certificateBags = bags.filter(({ type }) => type === pki.oids.certBag);
  const certificates = certificateBags.map(
    ({ cert, asn1: unparsed }) => new X509Certificate(cert ? pki.certificateToPem(cert) : derOf(unparsed)),
  );
  // openssl marks nothing as trusted.
  const isMarked = certificateBags.some(({ attributes }) => attributes.trustedKeyUsage);
  const trusted = certificates.filter((_, i) => {
    const { trustedKeyUsage, localKeyId } = certificateBags[i].attributes;
    return !isMarked || trustedKeyUsage || localKeyId;
  });
  return { keys, hasLockedKey, certificates, trusted };
}
