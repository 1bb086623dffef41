// What the panel suggests outside a lesson.
import type { Say } from '../../language/language.ts';
import { TREE_LIMITS } from '../../workshop/class/allowance.ts';

type Ideas = [title: string, about: string, lines: [line: string, effect: string][]];

export const playgroundIdeas = (say: Say): Ideas => [
  say('Playground'),
  say('This tree is yours alone, and lasts until you reload the page.'),
  [
    ['create -p /app/config 42', say('Make a node')],
    ['get -w /app/config', say('Read it, and watch for a change')],
    ['set /app/config 43', say('Change it')],
    ['explain on', say('Have each command explained')],
  ],
];

export const classIdeas = (say: Say): Ideas => [
  say('The class’s shared tree'),
  say('Everyone is on this one tree. You may have {nodes} nodes in it, of up to {bytes} bytes each.', {
    nodes: TREE_LIMITS.nodesEach,
    bytes: TREE_LIMITS.valueBytes,
  }),
  [
    ['create -p -s /tickets/t-', say('Take a ticket')],
    ['create -p -e -s /lock/l-', say('Queue for the lock')],
    ['ls /lock', say('See the line; then stat -w the node before yours')],
    ['connect playground', say('Go back to your own tree')],
  ],
];
