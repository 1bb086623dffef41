#!/usr/bin/env node
// Runs the built code with V8's compiled form of it from an earlier run, which saves a quarter of a one-shot's time.
const fs = require('node:fs');
const { Script } = require('node:vm');

const folder = `${__dirname}/../dist/code`;
const loaded = new Map();

if (!fs.existsSync(folder)) {
  console.error('zksh has not been built: run "npm ci" in its folder');
  process.exit(1);
}

function keepCompiled(script, cache) {
  try {
    if (fs.existsSync(cache)) return;
    fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData(), { mode: 0o644, flush: true });
    fs.renameSync(`${cache}.${process.pid}`, cache);
  } catch {
    // An installation that cannot be written to only starts a little slower.
  }
}

/** V8 matches compiled code to its source by length alone, so it is kept only for pieces with a hash in their name. */
function load(name, isHashed = true) {
  if (!name.startsWith('./')) return require(name);
  if (loaded.has(name)) return loaded.get(name);
  const filename = folder + name.slice(1);
  if (!fs.existsSync(filename)) throw new Error('zksh has been upgraded since this shell started: start it again');
  const cache = `${filename}.${process.platform}-${process.arch}-${process.version}.cache`;
  const cachedData = isHashed && fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
  const script = new Script(fs.readFileSync(filename, 'latin1'), { filename, cachedData });
  if (isHashed && !cachedData) process.setMaxListeners(0).on('exit', () => keepCompiled(script, cache));
  const piece = { exports: {} };
  script.runInThisContext()(load, piece, __filename);
  loaded.set(name, piece.exports);
  return piece.exports;
}

load('./zksh.js', false).main(process.argv.slice(2));
