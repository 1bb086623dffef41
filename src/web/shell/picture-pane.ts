import type { Language } from '../../language/language.ts';
import type { Environment } from '../../shell/context.ts';
import { type Attachment, PictureModel } from '../../workshop/view/model.ts';
import { element } from '../dom.ts';
import { mountPicture, type Picture } from '../picture/picture.ts';

/** The picture of whichever tree the prompt is on. Its model runs in this page too. */
export class PicturePane {
  readonly element = element('section', 'card tree');
  private shown: { environment: Environment; model: PictureModel; picture: Picture } | undefined;

  constructor(private readonly language: Language) {}

  /** After each line, since changes to sessions, watches and ACLs send no event. */
  show(environment: Environment): void {
    const { model } = environment === this.shown?.environment ? this.shown : this.mount(environment);
    void model.follow().then(() => model.refresh());
  }

  private mount(environment: Environment): { model: PictureModel } {
    const { shell, services } = environment;
    this.shown?.picture.unmount();
    void this.shown?.model.close();
    const model = new PictureModel(shell);
    const attachment: Attachment = model.attach((message) => picture.receive(message));
    const picture = mountPicture(this.element, { send: attachment.receive, language: this.language });
    services.set('picture', { follow: () => model.follow(), stop: () => model.close() });
    this.shown = { environment, model, picture };
    return this.shown;
  }
}
