// What this browser keeps between visits.

/** What a locked-down or full storage has refused. It lasts until the page closes. */
const refused = new Map<string, string>();

export function recall(key: string): string | undefined {
  try {
    return refused.get(key) ?? localStorage.getItem(`zksh.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(key: string, value: string): void {
  try {
    localStorage.setItem(`zksh.${key}`, value);
    refused.delete(key);
  } catch {
    refused.set(key, value);
  }
}
