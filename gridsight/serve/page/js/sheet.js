// One table of a file: the original beside what was read from it.

import { button, count, h } from "./dom.js";
import { downloadButtons } from "./downloads.js";
import { Grid } from "./grid.js";
import { original } from "./original.js";
import { filesAndEdits, makeEdit, state, undoEdit, version } from "./state.js";

export class Sheet {
  #original;

  constructor(source, table) {
    const { name, doubtful } = table;
    const edits = state.edits.filter((edit) => edit.table === name);
    const replaced = version(edits, name);
    const corrected = edits.slice(edits.indexOf(replaced) + 1).map(({ row, column }) => [row, column]);
    this.table = table;
    this.#original = original(source, table);
    this.grid = new Grid(table, {
      onCorrect: (row, column, text) => makeEdit({ table: name, row, column, text }),
      onPoint: (place) => this.#original?.mark("pointed", place ? [place] : []),
    });
    this.grid.mark("doubtful", doubtful, "This may be misread. Click to correct it.");
    this.grid.mark("corrected", corrected, "Corrected by you");
    this.#original?.mark("doubtful", doubtful);

    const size = `${count(table.height - table.header_rows, "row")} × ${count(table.rows[0].length, "column")}`;
    const caption = h("figcaption", {}, replaced ? "As changed" : "As read", h("span", {}, size));
    const hidden = table.height - table.rows.length;
    const footer = h("footer", {},
      doubtful.length > 0
        ? h("span.legend", {}, `${count(doubtful.length, "cell")} may be misread. Click to correct.`)
        : h("span.small", {}, "Click a cell to correct it."),
      hidden > 0 && button(`Show more (${hidden.toLocaleString("en")} left)`, "plus", () => source.showMore()),
      h("span.group", {},
        edits.length > 0 && button("Undo", "undo", () => undoEdit(edits.at(-1))),
        downloadButtons(name, () => ({ ...filesAndEdits([source], state.edits), name }))),
    );
    const title = source.document.tables.length > 1 && h("h3", {}, table.title ? `${name}: ${table.title}` : name);
    const reading = h("figure", {}, caption, this.grid.element);
    this.element = h("section.sheet", {}, title, h("div.sides", {}, this.#original?.element, reading), footer);
  }

  /** `cells` are an answer's evidence in this table, and `values` the answer itself. Gives those to be seen. */
  light(cells, values) {
    const places = (list) => list.map(({ row, column }) => [row, column]);
    const holding = cells.filter((cell) => values.includes(cell.text));
    for (const [name, list] of [["evidence", cells], ["result", holding]]) {
      this.grid.mark(name, places(list));
      this.#original?.mark(name, places(list));
    }
    this.element.classList.toggle("lit", cells.length > 0);
    const foremost = holding.length ? holding : cells;
    if (foremost.length) this.grid.reveal(foremost[0].row, foremost[0].column);
    return foremost;
  }
}
