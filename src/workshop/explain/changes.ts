import type { Say } from '../../language/language.ts';
import { hex, type Stat } from '../../protocol/stat.ts';
import type { Seen, Sight } from './look.ts';

const LABELS: [keyof Stat, string][] = [
  ['mzxid', 'mZxid'],
  ['pzxid', 'pZxid'],
  ['cversion', 'cversion'],
  ['version', 'dataVersion'],
  ['aversion', 'aclVersion'],
  ['dataLength', 'dataLength'],
  ['numChildren', 'numChildren'],
];

const shown = (value: number | bigint): string => (typeof value === 'bigint' ? hex(value) : String(value));

function reasons(say: Say, before: Stat, after: Stat): string {
  return [
    before.mzxid !== after.mzxid && say('its data was written, which counts even if the bytes are the same'),
    before.pzxid !== after.pzxid && say('its list of children changed; cversion counts additions and removals alike'),
    before.aversion !== after.aversion && say('its ACL was replaced, which leaves every zxid and time as it was'),
  ]
    .filter((reason) => reason !== false)
    .join(say(', and '));
}

/** How a node differs from before, and what that means. */
function describeChange(say: Say, before: Seen, after: Seen, isParent: boolean): string[] {
  const name = isParent ? say('The parent {path}', { path: after.path }) : after.path;
  if (before.exists && !after.exists)
    return [say('{name} is gone. A new node of that name would start again from version 0.', { name })];
  if (!after.stat)
    return after.exists && before.stat ? [say('{name} can no longer be read by this session.', { name })] : [];
  const now = after.stat;
  if (!before.exists) {
    const ids = { name, zxid: hex(now.czxid), owner: hex(now.ephemeralOwner) };
    const lines = [
      say(
        "{name} is new: cZxid, mZxid and pZxid all start as this transaction's id, {zxid}, and its versions at 0.",
        ids,
      ),
    ];
    if (now.ephemeralOwner !== 0n)
      lines.push(say('Its ephemeralOwner is {owner}: it ends with that session, and can have no children.', ids));
    return lines;
  }
  const was = before.stat;
  if (!was) return [];
  const fields = LABELS.filter(([key]) => was[key] !== now[key]).map(
    ([key, label]) => `${label} ${shown(was[key])} → ${shown(now[key])}`,
  );
  if (was.mtime !== now.mtime) fields.push('mtime');
  if (fields.length === 0) return [];
  return [`${name}: ${fields.join(', ')}`, `  ${say('because {reasons}.', { reasons: reasons(say, was, now) })}`];
}

/** Of the nodes seen, those not in `paths` are their parents. */
export const describeChanges = (say: Say, before: Sight, after: Sight, paths: string[]): string[] =>
  [...after.values()].flatMap((now) => {
    const was = before.get(now.path);
    return was ? describeChange(say, was, now, !paths.includes(now.path)) : [];
  });
