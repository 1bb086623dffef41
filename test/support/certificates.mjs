import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './processes.mjs';

export const STORE_PASSWORD = 'changeit';

/** An authority, a server for localhost, an RSA and an EC client, and a stranger, in every kind of store. */
export function makeCertificates() {
  const folder = scratchFolder();
  const at = (name) => join(folder, name);
  const run = (line, ...more) => {
    const [program, ...args] = line.split(' ');
    execFileSync(program, [...args, ...more], { cwd: folder, stdio: 'pipe' });
  };
  const [RSA, EC] = ['rsa:2048', 'ec -pkeyopt ec_paramgen_curve:P-256'];
  const issue = (name, key, subject, signing = '') => {
    run(
      `openssl req -x509 -days 2 -nodes -newkey ${key} -keyout ${name}.key -out ${name}.crt${signing} -subj`,
      subject,
    );
    writeFileSync(at(`${name}.pem`), Buffer.concat([readFileSync(at(`${name}.key`)), readFileSync(at(`${name}.crt`))]));
  };
  const signed = ' -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:false';
  issue('ca', RSA, '/CN=Test CA');
  issue('stranger', EC, '/CN=stranger');
  issue('server', RSA, '/CN=server', `${signed} -addext subjectAltName=DNS:localhost`);
  issue('rsa', RSA, '/O=Org/CN=me', signed);
  issue('ec', EC, '/O=Org/CN=me', signed);
  run(`openssl pkcs8 -topk8 -in ec.key -out locked.pem -passout pass:${STORE_PASSWORD}`);
  writeFileSync(at('locked.pem'), readFileSync(at('ec.crt')), { flag: 'a' });
  for (const name of ['rsa', 'ec']) {
    run(`openssl pkcs12 -export -in ${name}.pem -certfile ca.crt -out ${name}.p12 -passout pass:${STORE_PASSWORD}`);
    run(
      `keytool -importkeystore -srckeystore ${name}.p12 -srcstorepass ${STORE_PASSWORD} -destkeystore ${name}.jks -deststoretype JKS -deststorepass ${STORE_PASSWORD}`,
    );
  }
  run(`openssl pkcs12 -export -legacy -in rsa.pem -out legacy.p12 -passout pass:${STORE_PASSWORD}`);
  for (const [file, type] of [
    ['trust.jks', 'JKS'],
    ['trust.p12', 'PKCS12'],
  ]) {
    run(`keytool -importcert -noprompt -file ca.crt -keystore ${file} -storetype ${type} -storepass ${STORE_PASSWORD}`);
  }
  return at;
}
