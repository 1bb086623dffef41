import { hex, type Stat } from '../../protocol/stat.ts';
import type { Seen } from './snapshot.ts';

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

function reasons(before: Stat, after: Stat): string[] {
  return [
    before.mzxid !== after.mzxid && 'its data was written, which counts even if the bytes are the same',
    before.pzxid !== after.pzxid && 'its list of children changed; cversion counts additions and removals alike',
    before.aversion !== after.aversion && 'its ACL was replaced, which leaves every zxid and time as it was',
  ].filter((reason) => reason !== false);
}

/** How a node differs from before, and what that means. */
export function describeChange(before: Seen, after: Seen, role = ''): string[] {
  const name = role + after.path;
  if (before.exists && !after.exists)
    return [`${name} is gone. A new node of that name would start again from version 0.`];
  if (!after.stat) return after.exists && before.stat ? [`${name} can no longer be read by this session.`] : [];
  const now = after.stat;
  if (!before.exists) {
    const owner =
      now.ephemeralOwner === 0n
        ? []
        : [`Its ephemeralOwner is ${hex(now.ephemeralOwner)}: it ends with that session, and can have no children.`];
    return [
      `${name} is new: cZxid, mZxid and pZxid all start as this transaction's id, ${hex(now.czxid)}, and its versions at 0.`,
      ...owner,
    ];
  }
  const was = before.stat;
  if (!was) return [];
  const fields = LABELS.filter(([key]) => was[key] !== now[key]).map(
    ([key, label]) => `${label} ${shown(was[key])} → ${shown(now[key])}`,
  );
  if (was.mtime !== now.mtime) fields.push('mtime');
  return fields.length === 0 ? [] : [`${name}: ${fields.join(', ')}`, `  because ${reasons(was, now).join(', and ')}.`];
}
