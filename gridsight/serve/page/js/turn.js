// One question: asked, answered, computed again after a correction, and rated.

import { answerParts } from "./answer.js";
import * as api from "./api.js";
import { button, byId, fill, h, notice, toast, waiting } from "./dom.js";
import { light, showLit } from "./sources.js";
import { announce, filesAndEdits, listen, readSources, state, version } from "./state.js";

const RECALLED_TURNS = 20;

export class Turn {
  sources = [];
  edits = [];
  #card = h("div.answer", { tabindex: -1 });
  /** The model's own answer, before any correction. */
  #written;
  #history;
  #work;
  #retry;

  constructor(question) {
    this.question = question;
    const recalled = state.turns.filter((turn) => turn.answer).slice(-RECALLED_TURNS);
    this.#history = JSON.stringify(recalled.map(({ question, answer }) => (
      { question, program: answer.code, answer: answer.answer.slice(0, 20).join("; ") }
    )));
    const relight = () => this.element.classList.contains("lit") || (light(this), showLit());
    this.element = h("article.turn", { onclick: relight, onfocusin: relight },
      h("p.question", { dir: "auto" }, question), this.#card);
    state.turns.push(this);
    byId("turns").append(this.element);
  }

  get isBusy() {
    return Boolean(this.#work);
  }

  get credit() {
    const model = this.#written?.model.split("/").at(-1);
    if (!model) return "No model was needed";
    return this.answer.code === this.#written.code ? `${model} · ${this.answer.method}` : "Your program";
  }

  /** Whether this table is still as this turn knows it. */
  sees(source, name) {
    const isPresent = this.sources.includes(source) && state.sources.includes(source) && source.holds(name);
    return isPresent && version(this.edits, name) === version(state.edits, name);
  }

  stop() {
    this.#work?.abort();
  }

  ask() {
    const draft = h("pre.draft", { "aria-hidden": "true" });
    this.answer = null;
    fill(this.#card, waiting("Working it out…"), draft);
    this.#perform(() => this.ask(), async (signal) => {
      await this.#takeSources();
      const onText = (text) => {
        draft.append(text);
        draft.scrollTop = draft.scrollHeight;
        this.keepInView();
      };
      this.#written = await api.ask(this.#fields(), onText, signal);
      Object.assign(this, { answer: this.#written, wasRecomputed: false, earlierDoubt: "", caveat: "", approved: null });
    });
    this.keepInView();
  }

  /** Run a program with no model. */
  run(code) {
    if (!this.answer) fill(this.#card, waiting("Running…"));
    this.#perform(() => this.run(code), async (signal) => {
      if (!this.sources.length) await this.#takeSources();
      const before = this.answer;
      const answer = await api.postForJson("run", { ...this.#fields(), code, method: before?.method }, signal);
      // A correction to cells that the answer does not rest on leaves it as it was, with its doubts.
      const gist = (one) => JSON.stringify([one?.code, one?.answer, one?.evidence, one?.result, one?.chart]);
      if (gist(answer) === gist(before) && (answer.confident || !before.confident)) return;
      const written = this.#written;
      // The program is run afresh, but the doubt about whether it is the right program remains.
      const isStillDoubted = code === written?.code && !written.confident && answer.confident;
      this.earlierDoubt = isStillDoubted && written.answer.length ? written.reason : "";
      Object.assign(this, { answer: { ...answer, code: answer.code || code }, wasRecomputed: Boolean(before), caveat: "" });
      this.approved = null;
    });
  }

  async rate(approved) {
    const { answer, code, method, basis } = this.answer;
    const { reply, model } = code === this.#written?.code ? this.#written : { model: "no model" };
    // Beside an answer in the model's own words, the program is one that failed.
    const verdict = { approved, answer, code: approved && basis !== "code" ? "" : code, method, reply, model };
    try {
      await api.post("feedback", { ...this.#fields(), ...verdict });
      this.approved = approved;
      this.#card.querySelectorAll("[aria-pressed]").forEach((thumb, index) => (thumb.ariaPressed = approved === !index));
      toast("Saved as an example, with its table.");
    } catch (error) {
      toast(error.message);
    }
  }

  follow(edit) {
    const isUndone = !state.edits.includes(edit);
    if (isUndone ? this.edits.includes(edit) : !edit.content && this.sources.some((s) => this.sees(s, edit.table))) {
      this.edits = isUndone ? this.edits.filter((other) => other !== edit) : [...this.edits, edit];
      if (!this.answer) return this.isBusy && this.#retry();
      if (this.answer.code && this.answer.method !== "vision") return this.run(this.answer.code);
      this.caveat = "The table has changed since, and this answer does not read its cells.";
    }
    if (this.answer) this.#show();
  }

  async #takeSources() {
    await Promise.all(state.sources.map((source) => source.ready));
    [this.sources, this.edits] = [readSources(), [...state.edits]];
    if (!this.sources.length) throw new Error("No file could be read. Add one, then try again.");
  }

  #fields() {
    return { ...filesAndEdits(this.sources, this.edits), question: this.question, history: this.#history };
  }

  async #perform(retry, steps) {
    this.stop();
    this.#retry = retry;
    const work = (this.#work = new AbortController());
    const isFirst = !this.answer;
    this.#card.ariaBusy = true;
    announce("turns");
    try {
      await steps(work.signal);
      this.#show();
      if (isFirst || this.element.classList.contains("lit")) light(this);
      if (isFirst) showLit();
    } catch (error) {
      if (work !== this.#work) return;
      const again = button("Try again", "undo", retry, "plain");
      const stopped = h("div.stopped", {}, h("p.small", {}, "Stopped."), again);
      fill(this.#card, work.signal.aborted ? stopped : notice("bad", h("p", {}, error.message), again));
    }
    this.#work = null;
    this.#card.ariaBusy = false;
    announce("turns");
    if (isFirst) this.keepInView();
  }

  #show() {
    const hadFocus = this.#card.contains(document.activeElement);
    fill(this.#card, answerParts(this));
    if (hadFocus) this.#card.focus({ preventScroll: true });
  }

  keepInView() {
    this.element.scrollIntoView({ block: "nearest" });
  }
}

listen("edit", (edit) => state.turns.forEach((turn) => turn.follow(edit)));
