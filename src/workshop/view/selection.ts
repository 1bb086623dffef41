import { formatAcl } from '../../protocol/acl.ts';
import { ZkError } from '../../protocol/errors.ts';
import { ops } from '../../protocol/ops.ts';
import { formatStat } from '../../shell/formats/text.ts';
import { maskAcls } from '../../shell/syntax/secrets.ts';
import { forTerminal } from '../../shell/values/for-terminal.ts';
import { describeValue, showValue } from '../../shell/values/show-value.ts';
import type { NodeDetails, ValueView } from './messages.ts';
import type { Onlooker } from './onlooker.ts';

async function valueView(path: string, data: Buffer | null): Promise<ValueView> {
  const shown = await showValue(data);
  const unwrapped = describeValue(shown);
  const text = forTerminal(shown.text);
  const original = unwrapped ? shown.text : (data?.toString() ?? '');
  const form = unwrapped ?? shown.form;
  return { path, form, text, original: original === text ? undefined : original, fault: shown.fault };
}

/** The node that one viewer has selected. Its value may be large, so it is read again only when it has changed. */
export class Selection {
  details: NodeDetails | null = null;
  value: ValueView | null = null;
  private acl: string[] = [];
  private revision = '';

  async read({ client, reader }: Onlooker, path: string | undefined, epoch: number): Promise<void> {
    const node = path === undefined ? undefined : await reader.node(path);
    const about = node && reader.about(node.path);
    const heading = path === undefined ? null : { path, label: forTerminal(path) };
    if (!heading || !about || node.isLocked) {
      this.details = heading && { ...heading, problem: node ? 'locked' : 'missing' };
      this.value = null;
      this.revision = '';
      return;
    }
    const revision = `${epoch} ${path} ${node.revision} ${about.stat.mtime}`;
    try {
      if (revision !== this.revision) {
        const [{ data }, { acl }] = await Promise.all([
          client.send(ops.getData, { path: node.path, watch: false }),
          client.send(ops.getAcl, { path: node.path }),
        ]);
        this.value = await valueView(node.path, data);
        this.acl = acl.map((entry) => forTerminal(maskAcls(formatAcl([entry]))));
        this.revision = revision;
      }
    } catch (error) {
      // It was deleted or locked just now, which the next round will find.
      if (error instanceof ZkError) return;
      throw error;
    }
    const stat = formatStat(about.stat)
      .split('\n')
      .map((line) => line.split(' = ') as [string, string]);
    this.details = { ...heading, lifetime: node.lifetime, ttl: about.lifetime?.ttl, stat, acl: this.acl };
  }
}
