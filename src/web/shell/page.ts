import { type Language, loadLanguage } from '../../language/language.ts';
import { colourPaint } from '../../shell/formats/paint.ts';
import { TextPrinter } from '../../shell/formats/text.ts';
import type { Paint } from '../../shell/result.ts';
import { quoteWord } from '../../shell/syntax/words.ts';
import { CLASS, PLAYGROUND } from '../../workshop/class/messages.ts';
import { Progress, type ProgressStore } from '../../workshop/learn/progress.ts';
import type { LessonState } from '../../workshop/learn/state.ts';
import { element, textButton, withAttributes } from '../dom.ts';
import { toolButton } from '../picture/toolbar.ts';
import { applyPreferences, preferenceTools } from '../preferences.ts';
import { pageSettings } from '../settings.ts';
import { recall, remember } from '../stored.ts';
import { Attendance } from './attendance.ts';
import { classIdeas, playgroundIdeas } from './ideas.ts';
import { LessonPanel } from './lesson-panel.ts';
import { PageShell } from './page-shell.ts';
import { PicturePane } from './picture-pane.ts';
import { PageTerminal } from './terminal.ts';

/** What a tablet's keyboard lacks, or hides. */
const TOUCH_KEYS = {
  Tab: '\t',
  '/': '/',
  '-': '-',
  '"': '"',
  '←': '\x1b[D',
  '→': '\x1b[C',
  '↑': '\x1b[A',
  '↓': '\x1b[B',
  '^C': '\x03',
};

const { lessons, hasClass, language: suggested } = pageSettings;
const url = new URL(location.href);
const query = url.searchParams;

const isLesson = (place: string): boolean => lessons.some(({ name }) => name === place);

const store: ProgressStore = {
  name: "This browser's saved progress",
  read: async () => recall('lessons'),
  write: async (text) => remember('lessons', text),
};

class Page {
  private readonly progress = new Progress(store);
  private readonly chooser = element('select', '');
  private readonly panel: LessonPanel;
  private readonly pane: PicturePane;
  private readonly terminal: PageTerminal;
  private readonly attendance: Attendance | undefined;
  private readonly shell: PageShell;
  private lesson: LessonState | undefined;
  private shownPlace = '';

  constructor(
    private readonly language: Language,
    paint: Paint,
  ) {
    const summoned = (id: string): void => this.goTo(lessons.find((each) => each.id === id)?.name ?? CLASS);
    const treeIsBack = (): void => this.terminal.prompt?.reconnect();
    this.attendance = hasClass ? new Attendance(language, lessons, this.progress, { summoned, treeIsBack }) : undefined;
    this.panel = new LessonPanel(language.say, (line) => this.enter([line]));
    this.pane = new PicturePane(language);
    this.terminal = new PageTerminal(this.layOut(), paint);
    const { terminal } = this;
    const format = query.get('format') === 'modern' ? 'modern' : 'classic';
    const printer = new TextPrinter(
      format,
      { stdout: terminal, stderr: terminal },
      { stdout: paint, stderr: paint },
      language,
    );
    const printFailure = printer.failure.bind(printer);
    printer.failure = (error, origin) => {
      printFailure(error, origin);
      this.attendance?.noteError(error.message.split('\n')[0]);
    };
    terminal.onNewLine = () => this.afterLine();
    this.shell = new PageShell({
      terminal,
      printer,
      language,
      lessons,
      progress: store,
      classTree: this.attendance?.link.backend,
      onLesson: (state) => this.showLesson(state),
    });
    const greeting = language.say('Type help. Tab completes; Shift-Tab leaves.');
    printer.result({ text: [{ line: greeting, tone: 'dim' }] });
  }

  async start(): Promise<void> {
    const place = query.get('at') ?? recall('place') ?? '';
    // A reload must find the student where they have gone since.
    if (query.has('at')) {
      query.delete('at');
      history.replaceState(null, '', url);
    }
    const isKnown = isLesson(place) || place === PLAYGROUND || (place === CLASS && hasClass);
    this.shell.enter(isKnown ? this.wayTo(place) : ['learn']);
    void this.shell.run();
    if (this.attendance && !recall('name')) await this.attendance.rename();
    this.terminal.focus();
  }

  /** Returns the element for the terminal. */
  private layOut(): HTMLElement {
    const { say } = this.language;
    const screen = element('div', 'screen');
    const keys = Object.entries(TOUCH_KEYS).map(([label, sent]) =>
      textButton('', label, () => this.terminal.press(sent)),
    );
    // Without this, a tap on a key would take the focus, and the tablet's own keyboard would close.
    for (const key of keys) key.addEventListener('pointerdown', (event) => event.preventDefault());
    withAttributes(this.chooser, { 'aria-label': say('Lesson') }).addEventListener('change', () =>
      this.goTo(this.chooser.value),
    );
    // On a closed menu, an arrow would pick the next lesson at once and take the focus to the terminal.
    this.chooser.addEventListener('keydown', (event) => {
      if (!event.key.startsWith('Arrow') || !this.chooser.showPicker) return;
      event.preventDefault();
      this.chooser.showPicker();
    });
    const tools = preferenceTools(say, () => location.reload()).map(toolButton);
    const terminal = element('section', 'card console', screen, element('div', 'keys', ...keys));
    document.body.append(
      element('header', 'top', element('h1', '', 'zksh'), this.chooser, this.attendance?.element, ...tools),
      element('main', '', this.panel.element, terminal, this.pane.element),
    );
    return screen;
  }

  private enter(lines: Iterable<string>): void {
    this.shell.enter(lines);
    this.terminal.focus();
  }

  private goTo(place: string): void {
    this.enter(this.wayTo(place));
  }

  /** Each line is chosen when its turn has come, since what runs until then may lead elsewhere. */
  private *wayTo(place: string): Generator<string> {
    if (isLesson(place)) return yield `learn ${quoteWord(place)}`;
    if (this.lesson) yield 'quit';
    if (this.place !== place) yield `connect ${place}`;
  }

  private get place(): string {
    return this.lesson?.name ?? (this.shell.environment.shell.backend.address.startsWith(CLASS) ? CLASS : PLAYGROUND);
  }

  private showLesson(state: LessonState | undefined): void {
    this.lesson = state;
    this.attendance?.noteLesson(state);
    if (state) this.panel.showLesson(state);
  }

  private afterLine(): void {
    const { place } = this;
    this.pane.show(this.shell.environment);
    const key = `${place} ${this.lesson?.isFinished}`;
    if (key === this.shownPlace) return;
    this.shownPlace = key;
    remember('place', place);
    this.attendance?.noteTree(place === CLASS);
    if (!this.lesson) this.panel.showPlayground(...(place === CLASS ? classIdeas : playgroundIdeas)(this.language.say));
    void this.showChoices(place);
  }

  private async showChoices(place: string): Promise<void> {
    const { say, code } = this.language;
    const finished = await this.progress.finished().catch((): string[] => []);
    this.chooser.replaceChildren(
      ...lessons.map(
        ({ id, name, title }, i) => new Option(`${i + 1}. ${title[code]}${finished.includes(id) ? ' ✓' : ''}`, name),
      ),
      new Option(say('Playground'), PLAYGROUND),
      ...(hasClass ? [new Option(say('The class’s shared tree'), CLASS)] : []),
    );
    this.chooser.value = place;
  }
}

async function start(): Promise<void> {
  const [language, paint] = await Promise.all([loadLanguage(applyPreferences(suggested)), colourPaint()]);
  await new Page(language, paint).start();
}

void start();
