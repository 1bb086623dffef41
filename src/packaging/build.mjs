// Bundles the program into one CommonJS function, which starts much faster than a tree of modules.
import { isAscii } from 'node:buffer';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { warmUp } from './warm-up.mjs';

/** Commander loads child_process, a millisecond of every start, for subcommands of a kind that zksh does not have. */
const leanCommander = {
  name: 'lean-commander',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      /node_modules.commander/.test(importer) ? { path, namespace: 'unused' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
  },
};

rmSync('dist', { recursive: true, force: true });

await build({
  entryPoints: { zksh: 'src/main.ts' },
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  minify: !process.env.ZKSH_DEBUG,
  // bin/zksh.js calls it, and passes its own path.
  banner: { js: '(function (require, __filename) {' },
  footer: { js: '})' },
  // Large and seldom needed, so they are loaded from node_modules on demand.
  external: ['node-forge', 'jks-js', 'readline-sync', 'dot-properties', 'yaml', 'diff', 'picomatch'],
  plugins: [leanCommander],
  supported: { 'dynamic-import': false },
  logLevel: 'warning',
});

await build({
  entryPoints: ['index.html', 'page.css', 'page.ts'].map((name) => `src/workshop/view/page/${name}`),
  outdir: 'dist/view',
  bundle: true,
  loader: { '.html': 'copy' },
  logLevel: 'warning',
});

cpSync('src/workshop/lessons', 'dist/lessons', { recursive: true });

if (!isAscii(readFileSync('dist/zksh.js')) && !process.env.ZKSH_DEBUG)
  throw new Error('bin/zksh.js reads the bundle as ASCII: write the characters in regular expressions as escapes');

await warmUp();
