// Bundles the program into one CommonJS function, which starts much faster than a tree of modules.
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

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

// The first run leaves its compiled code behind, so let that be one that does the everyday things.
execFileSync(process.execPath, ['bin/zksh.js', '--memory'], {
  input: 'create /a x\nset /a "y"\nget /a\nstat /a\nls /\nls -R /\ndelete /a\n',
  env: { SystemRoot: process.env.SystemRoot },
  stdio: 'pipe',
});
