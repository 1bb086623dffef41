import type { Language } from './lesson-file.ts';

const en = {
  step: (number: number, total: number): string => `Step ${number} of ${total}`,
  guide: 'Any commands that reach the goal will do. Stuck? Type hint, solution, skip or retry. quit saves your place.',
  resumed: 'Carrying on where you left off.',
  reached: 'Done.',
  skipped: 'Skipped. The tree is now as the solution leaves it.',
  retried: 'The tree and the sessions are back at the start of this step.',
  unfinished: 'This lesson is not finished yet, and next starts the one after it. To pass over this step, type skip.',
  allFinished: 'You have finished every lesson, so here is the first again. zksh learn --list shows the others.',
  noHint: 'This step has no hint. Type solution to see the commands.',
  solution: 'From the start of this step (retry takes you back there):',
  finished: (title: string): string => `You have finished "${title}".`,
  next: (title: string): string => `Type next for "${title}", keep experimenting, or quit.`,
  last: 'Keep experimenting, or type quit.',
  listed: { finished: 'finished', at: (step: number, total: number): string => `step ${step} of ${total}` },
};

const zh: typeof en = {
  step: (number, total) => `第 ${number} 步，共 ${total} 步`,
  guide:
    '只要达成目标，用什么命令都可以。卡住时可输入 hint（提示）、solution（答案）、skip（跳过）或 retry（重来）。quit 会保存进度。',
  resumed: '从上次停下的地方继续。',
  reached: '完成。',
  skipped: '已跳过。现在的树就是执行答案之后的样子。',
  retried: '树和会话已回到这一步开始时的状态。',
  unfinished: '本课还没有学完，学完后才能用 next 进入下一课。要跳过这一步，请输入 skip。',
  allFinished: '你已学完全部课程，下面重新学习第一课。zksh learn --list 可以列出其他课程。',
  noHint: '这一步没有提示。输入 solution 可查看命令。',
  solution: '从这一步的起点开始执行（retry 可回到起点）：',
  finished: (title) => `你已学完“${title}”。`,
  next: (title) => `输入 next 学习“${title}”，也可以继续尝试，或输入 quit 退出。`,
  last: '可以继续尝试，或输入 quit 退出。',
  listed: { finished: '已完成', at: (step, total) => `第 ${step}/${total} 步` },
};

export const PHRASES: Record<Language, typeof en> = { en, zh };
