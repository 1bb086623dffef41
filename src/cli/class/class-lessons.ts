import { usageError } from '../../base/failure.ts';
import { CLASS, LIMITS, type PageSettings, PLAYGROUND } from '../../workshop/class/messages.ts';
import { type LessonSource, loadLesson } from '../../workshop/learn/course.ts';
import { courseFor } from '../../workshop/learn/platform.ts';
import { nodePlatform } from '../lesson-platform.ts';

/** The lessons that each word means to `learn`: a built-in one, a file or a folder. Without words, all built-in ones. */
function sourcesOf(words: readonly string[]): readonly LessonSource[] {
  const platform = nodePlatform({});
  if (words.length === 0) return platform.lessons();
  return words.flatMap((word) => {
    const { course, wanted } = courseFor(platform, [word], 'en');
    return wanted === undefined ? course.sources : course.sourceNamed(wanted);
  });
}

/** Each is read in both languages here, so that a fault in one meets the teacher and not the class. */
export async function classLessons(words: readonly string[]): Promise<PageSettings['lessons']> {
  const lessons = await Promise.all(
    sourcesOf(words).map(async (source) => {
      const content = await source.read();
      const load = (language: 'en' | 'zh') => loadLesson({ ...source, read: () => content }, language);
      const [{ name, title, steps }, chinese] = [await load('en'), await load('zh')];
      // The id of a teacher's own lesson is its path, which is not for students.
      const id = source.id ? `own/${name}` : name;
      return { id, name, title: { en: title, zh: chinese.title }, steps: steps.length, content };
    }),
  );
  const twice = lessons.find(({ name }, i) => lessons.findIndex((other) => other.name === name) < i);
  if (twice) throw usageError(`zksh: two of these lessons are called ${twice.name}; rename one of the files`);
  const taken = lessons.find(({ name }) => name === CLASS || name === PLAYGROUND);
  if (taken)
    throw usageError(`zksh: the page has a ${taken.name} of its own, so no lesson can be called that; rename the file`);
  if (lessons.length > LIMITS.lessons) throw usageError(`zksh: a class takes up to ${LIMITS.lessons} lessons`);
  return lessons;
}
