// Bundles the program into one CommonJS file, which starts much faster than a tree of modules.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const { metafile } = await build({
  entryPoints: { zksh: 'src/main.ts' },
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  minify: true,
  metafile: true,
  // Large and seldom needed, so they are loaded from node_modules on demand.
  external: ['node-forge', 'jks-js', 'readline-sync', 'dot-properties'],
  supported: { 'dynamic-import': false },
  logLevel: 'warning',
});

// The bundled libraries' licences travel with their code.
const packages = Object.keys(metafile.inputs).map((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]);
const licences = [...new Set(packages.filter(Boolean))].map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.replace(/^.*node_modules\//, '')}\n\n${readFileSync(`${folder}/${file}`, 'utf8')}`;
});
writeFileSync('dist/LICENSES.txt', licences.join('\n\n'));
