import { describe, expect, test } from 'vitest';
import { OPEN_ACL } from '../../src/protocol/acl.ts';
import { describeTxns } from '../../src/storage/describe-txns.ts';
import { jsonLines, linesOf, numbered, scratchFile, scratchFolder, zksh } from '../support/index.mjs';

describe.concurrent("log's moment for a deleted subtree", () => {
  const groups = numbered(50, (g) => `/big/g${g}`);
  const paths = ['/big', ...groups.flatMap((group) => [group, ...numbered(50, (i) => `${group}/n${i}`)])];

  test.each([
    ['deleteall', ['deleteall /big']],
    ['a delete for each node', paths.toReversed().map((path) => `delete ${path}`)],
    ['mv', ['mv /big /elsewhere']],
  ])('restores all of it after %s', async (_, script) => {
    const data = ['--data', scratchFolder()];
    await zksh(data, [...paths.map((path) => `create ${path} old`), 'create /big/x', 'delete /big/x', 'set /big new']);
    const nodesOf = async (...at) => linesOf((await zksh([...data, ...at, 'export', '/big', '-'])).stdout).slice(1);
    const whole = await nodesOf();
    await zksh(data, script);
    const { stdout } = await zksh([...data, 'log', '/big']);
    const [, moment] = /delete \/big \(with 2550 nodes below it; last there --at (\w+)\)\n$/.exec(stdout);
    expect(await nodesOf('--at', moment)).toEqual(whole);
    expect(whole.length).toBeGreaterThan(2550);
  });
});

test("log also gives the moment without what a queue's consumer had taken", async () => {
  const data = ['--data', scratchFolder()];
  await zksh(data, ['create /q', ...numbered(5, (i) => `create /q/${i}`)]);
  await zksh(
    data,
    numbered(3, (i) => `delete /q/${i}`),
  );
  await zksh(data, ['deleteall /q']);
  const { stdout } = await zksh([...data, 'log', '/q']);
  const moments = /with 5 nodes below it; last there --at (\w+); without the 3 that went earlier, --at (\w+)\)\n$/
    .exec(stdout)
    .slice(1);
  const listings = await Promise.all(moments.map((at) => zksh([...data, '--at', at, 'ls', '/q'])));
  expect(listings.map(({ stdout }) => stdout)).toEqual(['[0, 1, 2, 3, 4]\n', '[3, 4]\n']);
});

test("log's moment for a copy comes after its counters were raised", async () => {
  const data = ['--data', scratchFolder()];
  await zksh(data, ['create /q', 'create -s /q/i-', 'create -s /q/i-', 'delete /q/i-0000000001', 'cp -r /q /copy']);
  const whole = (await zksh([...data, 'export', '/copy', '-'])).stdout;
  await zksh(data, ['deleteall /copy']);
  const [, at] = /\(with 1 node below it; last there --at (\w+)\)\n$/.exec(
    (await zksh([...data, 'log', '/copy'])).stdout,
  );
  expect((await zksh([...data, '--at', at, 'export', '/copy', '-'])).stdout).toBe(whole);
  expect(whole).toContain('"counter":2');
});

test('log takes and gives paths as the chroot spells them, and shows nothing outside it', async () => {
  const init = scratchFile(['create /app', 'create /app/c', 'create /c', 'delete /c', 'connect /app'].join('\n'));
  const { stdout } = await zksh(['--data', scratchFolder(), '--init', init, '--json'], ['log /c', 'log -R /', 'log']);
  const steps = jsonLines(stdout).filter(({ operation, path }) => operation && path);
  expect(steps.map(({ operation, path }) => `${operation} ${path}`)).toEqual(
    ['/c', '/', '/c', '/', '/c'].map((path) => `create ${path}`),
  );
});

test("log's --at, typed as a line or in one, is pointed to the program", async () => {
  const lines = ['--at 0x5', 'zksh --at 0x5 ls /', 'ls / --at 0x5', 'get --at=0x5 /'];
  const errors = jsonLines((await zksh(['--memory', '--json'], lines)).stdout);
  expect(errors.map(({ hint }) => hint)).toEqual(lines.map(() => expect.stringContaining('options of the program')));
  expect(errors[1].hint).toMatch(/^You are in zksh already/);
});

/** Reads steps such as `1 delete /t/a` (by session 1) and `wait 90` (seconds). `HERE` marks the expected moment. */
function hintAfter(story, firstZxid = 1n) {
  const txns = [];
  let [time, expected] = [0, undefined];
  for (const step of story.split(', ')) {
    const [who, type, path] = step.split(' ');
    const zxid = firstZxid + BigInt(txns.length);
    const change = { type, path, data: null, acl: OPEN_ACL, paths: [] };
    if (who === 'wait') time += type * 1000;
    else if (who === 'HERE') expected = zxid - 1n;
    else txns.push({ session: BigInt(who), zxid, time, change });
  }
  const { before, detail } = [...describeTxns(txns)].findLast(({ path }) => path === '/t');
  expect(before).toBe(expected);
  return detail;
}

test.each([
  [
    'one-shots',
    'HERE, 1 delete /t/a/x, 1 closeSession, wait 600, 2 delete /t/a, 2 closeSession, 3 delete /t',
    'with 2 nodes below it',
  ],
  [
    'an application that goes on writing',
    'HERE, 1 delete /t/a, 9 setData /t/b, 9 create /t/c, 9 delete /t/c, 1 delete /t/b, 1 delete /t',
    'with 2 nodes below it, but without 2 later writes',
  ],
  [
    'one-shots beside such an application',
    '9 createSession, HERE, 1 delete /t/a, 1 closeSession, 9 setData /t/b, 2 delete /t/b, 2 closeSession, 3 delete /t',
    'with 2 nodes below it, but without 1 later write',
  ],
  [
    'a client that unlocks as it goes',
    'HERE, 1 delete /t/a, 1 setAcl /t/b, 1 delete /t/b/x, 1 delete /t/b, 1 delete /t',
    'with 3 nodes below it, but without 1 later write',
  ],
  ['writes elsewhere', 'HERE, 1 delete /t/a, 1 create /tt, 1 setData /, 1 delete /t', 'with 1 node below it'],
  [
    'a deletion of the day before',
    '1 delete /t/a, wait 86400, HERE, 1 delete /t/b, 1 delete /t',
    'with 1 node below it',
  ],
  ['an earlier edit', '1 delete /t/a, 1 setData /t/b, HERE, 1 delete /t/b, 1 delete /t', 'with 1 node below it'],
  [
    'an earlier edit by one-shots',
    '1 delete /t/a, 1 closeSession, 2 setData /t/b, 2 closeSession, HERE, 3 delete /t/b, 3 delete /t',
    'with 1 node below it',
  ],
  [
    "a queue's consumer",
    '8 delete /t/a, 8 delete /t/b, 9 create /t/c, HERE, 1 delete /t/c, 1 delete /t',
    'with 1 node below it',
  ],
  ['a queue that refilled', '8 delete /t/a, 9 create /t/b, HERE, 8 delete /t/b, 8 delete /t', 'with 1 node below it'],
  ['an earlier life', '1 delete /t/a, 1 delete /t, 1 create /t, HERE, 1 delete /t', undefined],
])('the moment allows for %s', (_, story, detail) => {
  expect(hintAfter(story)).toBe(detail);
});

test('the moment is doubted where the logs begin during the deletions', () => {
  expect(hintAfter('HERE, 1 delete /t/a, 1 delete /t', 500n)).toMatch(/unless more went before these logs begin/);
});
