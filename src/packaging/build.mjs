// Bundles the program into one CommonJS file, which starts much faster than a tree of modules.
import { build } from 'esbuild';

await build({
  entryPoints: { zksh: 'src/main.ts' },
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  minify: true,
  // Large and seldom needed, so they are loaded from node_modules on demand.
  external: ['node-forge', 'jks-js', 'readline-sync', 'dot-properties'],
  supported: { 'dynamic-import': false },
  logLevel: 'warning',
});
