#!/usr/bin/env node
// Runs the built code with V8's compiled form of it from an earlier run, which saves a third of a one-shot's time.
// Whatever goes wrong with that cache, zksh only starts a little slower.
const fs = require('node:fs');
const { dirname, isAbsolute, join } = require('node:path');
const { Script } = require('node:vm');

const DIST = join(__dirname, '../dist');
const args = process.argv.slice(2);

/** @type {<T>(action: () => T) => T | undefined} */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** A cache holds only the functions that its run called, so `-server`, `--memory`, `serve` and so on each have one. */
const way = /^-*([a-z-]{1,20})(=|$)/i.exec(args[0] ?? '')?.[1] ?? 'other';
/** A one-shot, which mostly names a node, calls other functions than a script or the prompt, and far fewer. */
const mode = args.some((arg) => arg.startsWith('/')) ? 'path-' : '';
const cachePrefix = `${process.platform}-${process.arch}-${process.version}-${mode}${way}`;

/** @typedef {{ read(name: string): Buffer | undefined, write(name: string, content: () => Buffer): void }} Cache */

/**
 * Whoever can write to the installation can change the code too, so a cache there needs no further guard.
 * @type {Cache}
 */
const installedCache = {
  read: (name) => fs.readFileSync(join(DIST, 'cache', name)),
  write(name, content) {
    attempt(() => fs.mkdirSync(join(DIST, 'cache'), 0o755));
    replace(join(DIST, 'cache', name), content, 0o644);
  },
};

/**
 * For an installation that the user cannot write to. A cache is code, so nobody else may be able to write it.
 * @type {Cache}
 */
const usersCache = {
  read(name) {
    const folder = usersCacheFolder();
    if (!isPrivate(fs.statSync(folder))) return undefined;
    const fd = fs.openSync(join(folder, name), 'r');
    const content = isPrivate(fs.fstatSync(fd)) ? fs.readFileSync(fd) : undefined;
    fs.closeSync(fd);
    return content;
  },
  write(name, content) {
    const folder = usersCacheFolder();
    makeFolder(folder);
    if (isPrivate(fs.statSync(folder))) replace(join(folder, name), content, 0o600);
  },
};

function usersCacheFolder() {
  const { ZKSH_HOME, XDG_CACHE_HOME = '', LOCALAPPDATA } = process.env;
  if (ZKSH_HOME) return join(ZKSH_HOME, 'cache');
  if (process.platform === 'win32' && LOCALAPPDATA) return join(LOCALAPPDATA, 'zksh/Cache');
  if (isAbsolute(XDG_CACHE_HOME)) return join(XDG_CACHE_HOME, 'zksh');
  return join(require('node:os').homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache', 'zksh');
}

/**
 * Windows has no such modes, and keeps a user's folders private itself.
 * @param {fs.Stats} stats
 */
const isPrivate = ({ uid, mode }) => !process.geteuid || (uid === process.geteuid() && (mode & 0o022) === 0);

/**
 * Makes nothing inside another user's folder, such as the home that sudo leaves in place.
 * @param {string} folder
 */
function makeFolder(folder) {
  if (fs.existsSync(folder) || dirname(folder) === folder) return;
  makeFolder(dirname(folder));
  if (!process.geteuid || fs.statSync(dirname(folder)).uid === process.geteuid()) fs.mkdirSync(folder, 0o700);
}

/** @type {(file: string, content: () => Buffer, mode: number) => void} */
function replace(file, content, mode) {
  const draft = `${file}.${process.pid}`;
  try {
    // Opened first, so that no time goes into content that cannot be kept.
    const fd = fs.openSync(draft, 'wx', mode);
    fs.writeFileSync(fd, content());
    fs.closeSync(fd);
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

// V8 runs its data unchecked, and matches it to the source by length alone. So a cache file has the build's name,
// with its hash, and then the data twice: comparing the two is quicker than loading a module for a checksum.

/** @type {(name: string, data: Buffer) => Buffer} */
const pack = (name, data) => Buffer.concat([Buffer.from(name), data, data]);

/** @type {(name: string, content: Buffer | undefined) => Buffer | undefined} */
function unpack(name, content) {
  if (content?.toString('latin1', 0, name.length) !== name) return undefined;
  const middle = (name.length + content.length) / 2;
  const data = content.subarray(name.length, middle);
  return data.length > 0 && data.equals(content.subarray(middle)) ? data : undefined;
}

const build = attempt(() => fs.readdirSync(DIST).find((name) => name.startsWith('code-'))) ?? '';
if (!build) {
  console.error('zksh has not been built: run "npm ci" in its folder');
  process.exit(1);
}
const CODE = join(DIST, build);

const isWritable = attempt(() => fs.accessSync(DIST, fs.constants.W_OK) ?? true);
const caches = isWritable ? [installedCache] : [usersCache, installedCache];

/** @type {(name: string, script: Script) => void} */
function keepLater(name, script) {
  // A run that fails, or only prints the usage, has called too little to be worth keeping.
  if (args.some((arg) => /^(-h|--help|-V|--version)$/.test(arg))) return;
  const keep = () => caches[0].write(name, () => pack(build, script.createCachedData()));
  /** @param {number} status */
  const atExit = (status) => status === 0 && attempt(keep);
  process.setMaxListeners(process.getMaxListeners() + 1).on('exit', atExit);
  // In a long run V8 discards the code that only the start needed, so the cache is taken before that.
  setTimeout(() => process.off('exit', atExit) && attempt(keep), 1000).unref();
}

/** @param {string} file */
function compile(file) {
  const filename = join(CODE, file);
  if (!fs.existsSync(filename)) throw new Error('zksh was upgraded or removed while it ran: start it again');
  const name = `${cachePrefix}.${file.slice(0, -'.js'.length)}`;
  let cachedData;
  for (const cache of caches) cachedData ??= attempt(() => unpack(build, cache.read(name)));
  const source = `(function (exports, require, __dirname) {${fs.readFileSync(filename, 'utf8')}\n})`;
  const script = new Script(source, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) keepLater(name, script);
  return script.runInThisContext();
}

/** @type {Map<string, object>} */
const loaded = new Map();

/** @type {(id: string) => any} */
function requireWithCache(id) {
  if (!id.startsWith('./')) return require(id);
  if (!loaded.has(id)) {
    const run = compile(id.slice(2));
    loaded.set(id, {});
    run(loaded.get(id), requireWithCache, CODE);
  }
  return loaded.get(id);
}

// Node maps stack traces to the source only for what it has loaded itself.
if (process.env.ZKSH_DEBUG) process.setSourceMapsEnabled(true);
(process.env.ZKSH_DEBUG ? require(join(CODE, 'main.js')) : requireWithCache('./main.js')).main(args);
