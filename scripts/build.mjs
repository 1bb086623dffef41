import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';
import { parse } from 'yaml';
import { buildPage } from './pages.mjs';

// Libraries that are large and seldom needed, or come with files of their own, are dependencies and stay in
// node_modules. The others are devDependencies, and are built in.
const { dependencies, optionalDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });

// A few CommonJS files start much faster than a tree of modules. One has all that every run needs, and what is imported
// on demand is in the others.
const { output } = await build({
  input: 'src/main.ts',
  platform: 'node',
  transform: { target: 'node20' },
  external: Object.keys({ ...dependencies, ...optionalDependencies }),
  preserveEntrySignatures: 'allow-extension',
  output: {
    dir: 'dist/code',
    format: 'cjs',
    chunkFileNames: '[name].js',
    // The launcher runs each file as a vm.Script, which has no import().
    dynamicImportInCjs: false,
    minify: true,
    comments: false,
    // One wider character would double the size of a whole file in memory.
    charset: 'ascii',
    sourcemap: true,
    sourcemapExcludeSources: true,
  },
});

// The launcher tells by this name whether a cache belongs to the code, and whether zksh was upgraded while it ran.
const hash = createHash('sha256');
for (const file of output) if (file.type === 'chunk') hash.update(file.code);
renameSync('dist/code', `dist/code-${hash.digest('hex').slice(0, 8)}`);

await Promise.all(['shell', 'board', 'view'].map(buildPage));

// Loading the YAML parser would be a third of the time that a lesson takes to start.
const lessons = readdirSync('src/workshop/lessons')
  .sort()
  .map((file) => [file, parse(readFileSync(`src/workshop/lessons/${file}`, 'utf8'), { schema: 'failsafe' })]);
writeFileSync('dist/lessons.json', JSON.stringify(Object.fromEntries(lessons)));
