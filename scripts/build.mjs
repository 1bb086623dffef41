import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { parse } from 'yaml';
import { buildPage } from './pages.mjs';

// Libraries that are large and seldom needed, or come with files of their own, are dependencies and stay in
// node_modules. The others are devDependencies, and go into the bundle.
const { dependencies, optionalDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });

// One CommonJS file starts much faster than a tree of modules. A module that is imported on demand, with all that only
// it imports, becomes a function in that file and runs at its first use.
await build({
  entryPoints: ['src/main.ts'],
  outdir: 'dist/code',
  // The launcher tells by this name whether a cache belongs to the code.
  entryNames: 'zksh-[hash]',
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: Object.keys({ ...dependencies, ...optionalDependencies }),
  // The launcher runs the file as a vm.Script, which has no import().
  supported: { 'dynamic-import': false },
  // Node's require() gets this function as an export, and a vm.Script as its value. Wrapping it at each start would
  // copy the whole text.
  banner: { js: 'this.zksh = function (require, module, __dirname) {' },
  footer: { js: '}' },
  minify: true,
  sourcemap: true,
  sourcesContent: false,
  logLevel: 'warning',
});

await Promise.all(['shell', 'board', 'view'].map(buildPage));

// Loading the YAML parser would be a third of the time that a lesson takes to start.
const lessons = readdirSync('src/workshop/lessons')
  .sort()
  .map((file) => [file, parse(readFileSync(`src/workshop/lessons/${file}`, 'utf8'), { schema: 'failsafe' })]);
writeFileSync('dist/lessons.json', JSON.stringify(Object.fromEntries(lessons)));
