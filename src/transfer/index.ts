// The code behind export, import, cp, mv and diff, which is loaded only when one of them runs.
export { copyTree } from './copy-tree.ts';
export { sidesNamed } from './diff-sides.ts';
export { diffTrees } from './diff-trees.ts';
export { exportFolder } from './export-folder.ts';
export { exportTree, planExport } from './export-tree.ts';
export { liveSource } from './live-source.ts';
export { moveTree } from './move-tree.ts';
export { Places, refuseOverlap } from './places.ts';
export { leavingOut } from './records.ts';
