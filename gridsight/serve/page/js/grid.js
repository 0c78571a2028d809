// A table's record as a grid. Given `onCorrect`, its cells can be walked with the arrow keys and rewritten.

import { h } from "./dom.js";

export const placeOf = (row, column) => `${row},${column}`;

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export class Grid {
  /** Each position's cell. A merged cell stands under all that it covers. */
  #cells = new Map();
  #places = new Map();
  #handlers;

  constructor(table, handlers = {}) {
    this.#handlers = handlers;
    const spans = new Map(table.spans.map((span) => [placeOf(span.row, span.column), span]));
    const line = (texts, row, spans) =>
      h("tr", {}, texts.map((text, index) => this.#cell(table, spans, text, row, index + 1)));
    const rows = table.rows.map((texts, index) => line(texts, index + 1, spans));
    for (const [row, texts] of Object.entries(table.further_rows ?? {})) {
      if (!this.at(row - 1, 1)) rows.push(h("tr", {}, h("td.gap", { colspan: texts.length }, `Row ${row}`)));
      rows.push(line(texts, Number(row), new Map()));
    }
    const attributes = { role: handlers.onCorrect && "grid", "aria-label": table.name ?? "Result" };
    const grid = h("table.grid", attributes, h("thead", {}, rows.slice(0, 1)), h("tbody", {}, rows.slice(1)));
    // Only a header of one plain row can stay in view, and no cell can span two sections.
    if (table.header_rows !== 1 || table.spans.some((span) => span.row === 1 && span.row_span > 1)) {
      grid.replaceChildren(h("tbody", {}, rows));
    }
    this.element = h("div.scroller", { tabindex: !handlers.onCorrect && 0 }, grid);
    if (handlers.onCorrect) this.#listen(grid);
  }

  #cell(table, spans, text, row, column) {
    if (this.#cells.has(placeOf(row, column))) return null;
    const { row_span: down = 1, column_span: across = 1 } = spans.get(placeOf(row, column)) ?? {};
    const attributes = { rowspan: down > 1 && down, colspan: across > 1 && across, dir: "auto" };
    const cell = h(row <= table.header_rows ? "th" : "td", attributes, text);
    if (across === 1 && table.numeric_columns?.includes(column)) cell.classList.add("number");
    if (this.#handlers.onCorrect) cell.tabIndex = this.#cells.size ? -1 : 0;
    for (let r = row; r < row + down; r++) {
      for (let c = column; c < column + across; c++) this.#cells.set(placeOf(r, c), cell);
    }
    this.#places.set(cell, [row, column]);
    return cell;
  }

  at(row, column) {
    return this.#cells.get(placeOf(row, column));
  }

  /** Give a class to the cells at these places, and take it from all others. */
  mark(name, places, title) {
    for (const cell of this.element.querySelectorAll(`.${name}`)) cell.classList.remove(name);
    for (const cell of places.map((place) => this.at(...place)).filter(Boolean)) {
      cell.classList.add(name);
      if (title) cell.title = title;
    }
  }

  /** Scroll within the grid only, so that the page stays where the reader is. */
  reveal(row, column) {
    const cell = this.at(row, column);
    if (!cell) return;
    const { clientWidth, clientHeight } = this.element;
    const left = cell.offsetLeft + cell.offsetWidth > clientWidth ? cell.offsetLeft - clientWidth / 2 : 0;
    this.element.scrollTo({ left, top: cell.offsetTop - clientHeight / 2 });
  }

  get focusedPlace() {
    return this.#places.get(document.activeElement);
  }

  #listen(grid) {
    const point = (event) => this.#handlers.onPoint(this.#places.get(event.target.closest("td, th")));
    grid.addEventListener("pointerover", point);
    grid.addEventListener("pointerleave", () => this.#handlers.onPoint());
    grid.addEventListener("focusout", () => this.#handlers.onPoint());
    grid.addEventListener("focusin", (event) => {
      point(event);
      grid.querySelector("[tabindex='0']").tabIndex = -1;
      event.target.closest("td, th").tabIndex = 0;
    });
    grid.addEventListener("click", ({ target }) => this.#places.has(target) && this.#rewrite(target));
    grid.addEventListener("keydown", (event) => {
      const cell = event.target;
      if (!this.#places.has(cell)) return;
      if (MOVES[event.key]) this.#neighbour(cell, ...MOVES[event.key])?.focus();
      else if (event.key === "Enter" || event.key === "F2") this.#rewrite(cell);
      else return;
      event.preventDefault();
    });
  }

  #neighbour(cell, down, across) {
    let [row, column] = this.#places.get(cell);
    while (this.at(row, column) === cell) [row, column] = [row + down, column + across];
    return this.at(row, column);
  }

  #rewrite(cell) {
    if (cell.querySelector("textarea")) return;
    const [row, column] = this.#places.get(cell);
    const before = cell.textContent;
    const field = h("textarea", { rows: 1, spellcheck: "false", "aria-label": `Row ${row}, column ${column}` });
    field.value = before;
    field.onblur = () => {
      field.onblur = null;
      cell.textContent = field.value;
      if (field.value !== before) this.#handlers.onCorrect(row, column, field.value);
    };
    field.onkeydown = (event) => {
      if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
      if (event.key === "Escape") field.value = before;
      event.preventDefault();
      event.stopPropagation();
      cell.focus();
    };
    cell.append(field);
    field.focus();
    field.select();
  }
}
