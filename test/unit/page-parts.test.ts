import { afterEach, expect, test, vi } from 'vitest';
import { readlineEditor } from '../../src/terminal/readline-editor.ts';
import { PageEditor } from '../../src/web/shell/line-editor.ts';
import { recall, remember } from '../../src/web/stored.ts';

const [UP, DOWN, CTRL_P, CTRL_U] = ['\x1b[A', '\x1b[B', '\x10', '\x15'];

afterEach(() => {
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
});

test.each([
  [[UP, UP], 'get /b'],
  [['g', UP], 'get /b'],
  [['g', UP, UP], 'get /a'],
  [['g', UP, UP, DOWN], 'get /b'],
  [['g', UP, DOWN], 'g'],
  [['x', UP], 'x'],
  [['g', CTRL_P], 'ls /'],
  [['g', UP, CTRL_U, 's', UP], 'set /a 1'],
])('the page recalls the same line as the terminal after %j', (keys, expected) => {
  // Readline has no editing keys on a dumb terminal.
  vi.stubEnv('TERM', 'xterm');
  const history = ['ls /', 'get /b', 'set /a 1', 'get /a'];
  const editors = [readlineEditor(history), new PageEditor(history)];
  for (const editor of editors) for (const key of keys) editor.press(key);
  expect(editors.map(({ line }) => line)).toEqual([expected, expected]);
});

test('the page goes on with the newest value when its storage has filled up', () => {
  const setItem = () => {
    throw new DOMException('The storage is full', 'QuotaExceededError');
  };
  vi.stubGlobal('localStorage', { getItem: () => 'old', setItem });
  remember('lessons', 'new');
  expect([recall('lessons'), recall('name')]).toEqual(['new', 'old']);
});
