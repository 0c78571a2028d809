// The files on the page: each is read, shown, and read again after an edit.

import { postForJson } from "./api.js";
import { button, byId, fill, h, icon, iconButton, notice, toast, waiting } from "./dom.js";
import { original } from "./original.js";
import { Sheet } from "./sheet.js";
import { announce, filesAndEdits, listen, state } from "./state.js";

const FIRST_ROWS = 200;
const FURTHER_ROWS = 50;

let litTurn;

class Source {
  /** The addresses of the file's pictures, by page. */
  pictures = new Map();
  sheets = [];
  #rows = FIRST_ROWS;
  #furtherRows = [];
  #body = h("div.body");
  #reading;

  constructor(file) {
    this.file = file;
    const remove = iconButton(`Remove ${file.name}`, "close", () => this.remove());
    this.element = h("article.source", {}, h("header", {}, icon("file"), h("h2", {}, file.name), remove), this.#body);
  }

  read(keepsPlace = true) {
    this.#reading?.abort();
    this.#reading = new AbortController();
    return (this.ready = this.#read(this.#reading.signal, keepsPlace));
  }

  async #read(signal, keepsPlace) {
    if (!this.document) fill(this.#body, waiting("Reading…"));
    const fields = this.document ? filesAndEdits([this], state.edits) : { file: this.file };
    try {
      const rows = { max_rows: this.#rows, also_row: this.#furtherRows };
      [this.document] = (await postForJson("read", { ...fields, ...rows }, signal)).documents;
      this.#show(keepsPlace);
    } catch (error) {
      if (signal.aborted) return;
      // Below other files, its own notice may be out of sight.
      if (this.document || state.sources.length > 1) toast(error.message);
      if (!this.document) fill(this.#body, notice("bad", h("p", {}, error.message), button("Try again", "undo", () => this.read())));
    }
    announce("sources");
  }

  #show(keepsPlace = true) {
    const editor = this.#body.querySelector("textarea");
    // Drawing the table again now would take the next correction from under the user's hands.
    if (editor) return editor.addEventListener("blur", () => setTimeout(() => this.#show()));
    const { tables, notes } = this.document;
    const before = this.sheets.map(({ grid }) => [grid.focusedPlace, grid.element.scrollLeft, grid.element.scrollTop]);
    this.sheets = tables.map((table) => new Sheet(this, table));
    const unread = !tables.length && h("section.sheet", {}, original(this).element,
      h("p.small", {}, "The model will look at the image itself."));
    fill(this.#body, notes.map((note) => notice("warn", note)), this.sheets.map((sheet) => sheet.element), unread);
    light(litTurn);
    before.forEach(([place, left, top], index) => {
      if (keepsPlace) this.sheets[index].grid.element.scrollTo({ left, top, behavior: "instant" });
      if (place) this.sheets[index].grid.at(...place)?.focus();
    });
  }

  /** Add the rows of these cells below the first rows, which are all that a long table shows. */
  showFurther(cells) {
    const rows = [...new Set(cells.map(({ row }) => row).filter((row) => row > this.#rows))].slice(0, FURTHER_ROWS);
    if (rows.every((row) => this.#furtherRows.includes(row))) return;
    this.#furtherRows = rows;
    this.read(false);
  }

  showMore() {
    this.#rows += Math.min(this.#rows * 4, 2000);
    this.read();
  }

  remove() {
    this.#reading.abort();
    for (const picture of this.pictures.values()) picture.then(URL.revokeObjectURL, () => {});
    state.sources = state.sources.filter((source) => source !== this);
    state.edits = state.edits.filter((edit) => !this.holds(edit.table));
    this.element.remove();
    announce("sources");
  }

  holds(name) {
    return this.document?.tables.some((table) => table.name === name);
  }
}

/** The server names tables "stem", or "stem 1" and "stem 2". No two files may lay claim to one name. */
function renamed(file) {
  const parts = (name) => name.match(/^(.+?)(\.[^.]+)?$/s).slice(1);
  const [stem, suffix = ""] = parts(file.name || "file");
  const family = (name) => name.replace(/ \d+$/, "");
  const stems = state.sources.map((source) => parts(source.file.name)[0]);
  const isTaken = (name) => stems.some((other) => [other, family(other)].includes(name) || other === family(name));
  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}-${number}`;
  return new File([file], name + suffix, { type: file.type });
}

export function addFiles(files) {
  for (const file of files) {
    const source = new Source(renamed(file));
    state.sources.push(source);
    byId("sources").append(source.element);
    source.read();
    announce("sources");
    source.element.scrollIntoView({ block: "nearest" });
  }
}

/** Light up the cells behind this turn's answer, and no others. */
export function light(turn) {
  litTurn = turn;
  for (const other of state.turns) other.element.classList.toggle("lit", other === turn);
  for (const source of state.sources) {
    source.showFurther(source.sheets.flatMap((sheet) => {
      const { name } = sheet.table;
      const cells = turn?.sees(source, name) ? turn.answer?.evidence.filter((cell) => cell.table === name) : [];
      return sheet.light(cells ?? [], turn?.answer?.answer ?? []);
    }));
  }
}

/** Bring the lit table into view, unless that would take the answer out of it, as on a phone. */
export function showLit() {
  if (getComputedStyle(byId("sources").parentElement).overflowY !== "auto") return;
  byId("sources").querySelector(".sheet.lit")?.scrollIntoView({ block: "nearest" });
}

export function goToCell({ table, row, column }) {
  const sheet = state.sources.flatMap((source) => source.sheets).find((sheet) => sheet.table.name === table);
  const cell = sheet?.grid.at(row, column);
  if (cell) cell.focus();
  else toast(sheet ? `Row ${row} is not shown yet. Press “Show more” under the table.` : "That file was removed.");
}

listen("edit", (edit) => state.sources.find((source) => source.holds(edit.table))?.read());
