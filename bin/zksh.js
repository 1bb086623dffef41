#!/usr/bin/env node
// Runs the bundle with V8's compiled code from an earlier run, which saves a quarter of a one-shot's time.
const fs = require('node:fs');
const { Script } = require('node:vm');

const bundle = `${__dirname}/../dist/zksh.js`;
const cache = `${bundle}.${process.platform}-${process.arch}-${process.version}.cache`;

if (!fs.existsSync(bundle)) {
  console.error('zksh has not been built: run "npm ci" in its folder');
  process.exit(1);
}

const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
const script = new Script(fs.readFileSync(bundle, 'latin1'), { filename: bundle, cachedData });

if (!cachedData) {
  process.on('exit', () => {
    try {
      fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData(), { mode: 0o644 });
      fs.renameSync(`${cache}.${process.pid}`, cache);
    } catch {
      // An installation that cannot be written to only starts a little slower.
    }
  });
}

script.runInThisContext()(require, __filename);
