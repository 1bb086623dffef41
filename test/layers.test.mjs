import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { projectFile } from './support/processes.mjs';

const CLIENT_SIDE = ['shell', 'client', 'protocol'];

/** What each layer may import, besides itself. Only the wiring sees both sides. */
const BELOW = {
  protocol: [],
  transport: ['protocol'],
  client: ['protocol'],
  shell: ['client', 'protocol'],
  commands: CLIENT_SIDE,
  workshop: CLIENT_SIDE,
  tree: ['protocol'],
  storage: ['tree', 'protocol'],
  server: ['storage', 'tree', 'protocol'],
};

test.each(Object.entries(BELOW))('%s imports only from below', (layer, allowed) => {
  const files = readdirSync(projectFile(`src/${layer}`), { recursive: true }).filter((name) => name.endsWith('.ts'));
  const imports = files.flatMap((name) => {
    const file = posix.join(layer, name.replaceAll('\\', '/'));
    const specifiers = readFileSync(projectFile(`src/${file}`), 'utf8').matchAll(/(?:from |import\()'(\.[^']*\.ts)'/g);
    return [...specifiers].map(([, specifier]) => `${file} → ${posix.join(posix.dirname(file), specifier)}`);
  });
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter((edge) => ![layer, ...allowed].includes(/→ ([^/]+)/.exec(edge)[1]))).toEqual([]);
});
