import { parse } from 'valibot';
import { usageError } from '../../base/failure.ts';
import type { LanguageCode } from '../../language/language.ts';
import { type Lesson, lessonShape } from './lesson-file.ts';

/** Where a lesson comes from. */
export interface LessonSource {
  /** Such as `01-tree.yaml`. Without its folder, its number and its ending, that is the lesson's name. */
  file: string;
  /** What its progress is saved under, if not its name. */
  id?: string;
  /** The file's text, or what YAML's failsafe schema makes of it, which saves loading the parser. */
  read(): Promise<string | object> | string | object;
}

const nameOf = ({ file }: LessonSource): string => file.replace(/^.*[/\\]/s, '').replace(/^\d+-|\.ya?ml$/g, '');

export async function loadLesson(source: LessonSource, language: LanguageCode): Promise<Lesson> {
  const [content, shape, name] = [await source.read(), lessonShape(language), nameOf(source)];
  const named = { name, id: source.id ?? name };
  if (typeof content === 'string')
    return { ...(await import('../../base/yaml.ts')).parseYaml(content, source.file, shape), ...named };
  return { ...parse(shape, content), ...named };
}

/** Lessons in their order. Each is read when it is asked for. */
export class Course {
  private readonly names: readonly string[];
  readonly ids: readonly string[];

  constructor(
    readonly sources: readonly LessonSource[],
    private readonly language: LanguageCode,
  ) {
    this.names = sources.map(nameOf);
    this.ids = sources.map((source) => source.id ?? nameOf(source));
  }

  has(wanted: string): boolean {
    return this.sourceOf(wanted) !== undefined;
  }

  all(): Promise<Lesson[]> {
    return Promise.all(this.sources.map((source) => loadLesson(source, this.language)));
  }

  /** By its name or its number, or by its index. */
  async find(wanted: string | number): Promise<Lesson> {
    return loadLesson(typeof wanted === 'number' ? this.sources[wanted] : this.sourceNamed(wanted), this.language);
  }

  sourceNamed(wanted: string): LessonSource {
    const source = this.sourceOf(wanted);
    if (source) return source;
    throw usageError(`No lesson is called ${wanted.slice(0, 60)}; there are: ${this.names.join(', ')}`);
  }

  async after({ id }: Lesson): Promise<Lesson | undefined> {
    const source = this.sources[this.ids.indexOf(id) + 1];
    return source && loadLesson(source, this.language);
  }

  private sourceOf(wanted: string): LessonSource | undefined {
    return this.sources[this.names.indexOf(wanted)] ?? this.sources[/^\d+$/.test(wanted) ? Number(wanted) - 1 : -1];
  }
}
