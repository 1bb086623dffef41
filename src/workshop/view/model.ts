// What the page and its server say to each other.

export interface PictureRequest {
  /** How many children to show of each opened node. */
  open: Record<string, number>;
  selected?: string;
}

export interface NodeView {
  path: string;
  /** `persistent`, `ephemeral`, `container` or `ttl`. A real server passes the last two off as persistent. */
  lifetime: string;
  sequential: boolean;
  /** The owning session's id, for an ephemeral. */
  owner?: string;
  /** This session may not read it. */
  locked: boolean;
  /** The start of its data, where that is short text. */
  preview?: string;
  numChildren: number;
  /** Changes whenever its data or ACL does. */
  revision: string;
  /** Only for an opened node, and maybe not all of them. */
  children?: NodeView[];
}

export interface NodeDetails {
  path: string;
  /** Why there is nothing to show. */
  problem?: string;
  kind?: string;
  /** As text. Missing for null. */
  data?: string;
  stat?: [label: string, value: string][];
  acl?: string[];
}

export interface Picture {
  title: string;
  connected: boolean;
  /** The server can report changes as they happen. */
  hasFeed: boolean;
  root?: NodeView;
  details?: NodeDetails;
  /** The names that the shell has for its sessions, by id. */
  sessionNames: Record<string, string>;
}

export interface ChangeView {
  time: number;
  verb: 'created' | 'changed' | 'deleted';
  path: string;
  zxid?: string;
}

export interface Feed {
  changes: ChangeView[];
  /** How many came too fast to be listed. */
  skipped: number;
}
