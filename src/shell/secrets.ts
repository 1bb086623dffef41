import { distance } from 'fastest-levenshtein';
import { withoutPrompt } from './words.ts';

export const MASK = '***';

const ONLY_PERMISSIONS = /^[cdrwa]*(?:,\w+:|["']?(?:\s|$))/;

/** Hides the passwords and hashes in `digest:` and `auth:` ACL entries. */
export function maskAcls(text: string): string {
  if (!/(?:auth|digest):/i.test(text)) return text;
  let masked = '';
  let from = 0;
  const entry = /\b(?:auth|digest):[^:\s]{0,256}:/gi;
  for (let found = entry.exec(text); found; found = entry.exec(text)) {
    const start = entry.lastIndex;
    const rest = text.slice(start, start + 1024);
    // `auth::cdrwa` and `auth:ada:cdrwa` hold no secret.
    if (ONLY_PERMISSIONS.test(rest)) continue;
    // The secret runs to the permissions, or to the end of the word if they were forgotten.
    const end = start + (/^.*?(?=:[a-z]{0,6}(?:,\w+:|["']?(?:\s|$)))|^\S*/i.exec(rest) as RegExpExecArray)[0].length;
    masked += text.slice(from, start) + MASK;
    from = end;
    entry.lastIndex = end;
  }
  return masked + text.slice(from);
}

/** A line as it may be shown or saved. It works on mistyped and commented-out lines too. */
export function maskLine(line: string): string {
  const typed = withoutPrompt(line);
  const prompt = line.slice(0, line.length - typed.length);
  const [, lead = '', name = '', rest = ''] = /^([\s#]*)(\S+)(.*)$/s.exec(typed) ?? [];
  const command = name.replace(/["']/g, '').toLowerCase();
  const takesPassword =
    command === 'digest' ||
    (command.length < 12 && distance(command, 'addauth') <= 2) ||
    /^\s+(auth\s+)?digest\s/.test(rest);
  if (!takesPassword || rest.trim() === '') return maskAcls(line);
  // What stays is the scheme, and the user name if a colon ends it.
  const scheme =
    command === 'digest'
      ? ''
      : (/^\s+(?:auth\s+)?["']?(?:digest|sasl|ip|x509|world|[a-z]+(?=\s+\S))["']?(?=\s|$)/.exec(rest)?.[0] ?? '');
  const credentials = rest.slice(scheme.length);
  if (credentials.trim() === '') return line;
  const user = /^\s+(?:\$?["'])?([^:\s]*:)?/.exec(credentials)?.[1] ?? '';
  return `${prompt}${lead}${name}${scheme} ${user}${MASK}`;
}
