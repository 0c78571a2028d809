// The file as it came, with boxes over the cells that matter.

import { postForBlob } from "./api.js";
import { fill, h, svg } from "./dom.js";
import { placeOf } from "./grid.js";

// The boxes of a PDF are given as if its pages lay this far apart.
const PAGE_PITCH = 10_000;
// A page is enlarged until its table, with this much margin, fills the frame.
const MARGIN = 30;
const MOST_ZOOM = 2.5;
const SHOWN_BYTES = 16_000;

export function original(source, table) {
  const { kind } = source.document;
  if (kind === "image" || (kind === "pdf" && table.boxes.length)) return new Picture(source, table);
  return kind === "text" && !source.file.name.endsWith(".json") ? new Text(source.file) : null;
}

class Text {
  constructor(file) {
    const shown = h("pre.scroller.raw", { tabindex: 0, "aria-label": "The file's text" });
    this.element = h("figure.original", {}, h("figcaption", {}, "Original"), shown);
    file.slice(0, SHOWN_BYTES).text().then((text) => {
      // A browser cannot tell other encodings, and garbled text would only mislead.
      if (text.slice(0, -1).includes("\ufffd")) this.element.remove();
      shown.textContent = text + (file.size > SHOWN_BYTES ? "\n…" : "");
    });
  }

  mark() {}
}

class Picture {
  #marks = new Map();
  #overlay = svg("svg", { "aria-hidden": "true" });
  #caption = h("figcaption", {}, "Original");
  #source;
  #boxes;
  #image;
  #page;
  #frame;

  constructor(source, table) {
    this.#source = source;
    this.#boxes = new Map(table?.boxes.map(({ row, column, box }) => [placeOf(row, column), box]));
    this.#image = h("img", { alt: `${source.file.name}, as it was given`, onload: () => this.#fit() });
    this.#frame = h("div.scroller", { tabindex: 0, role: "group", "aria-label": "The original" },
      h("div.picture", {}, this.#image, this.#overlay));
    this.element = h("figure.original", {}, this.#caption, this.#frame);
    this.#turnTo(table?.boxes[0]?.box);
  }

  mark(name, places) {
    const boxes = places.map((place) => this.#boxes.get(placeOf(...place))).filter(Boolean);
    this.#marks.set(name, boxes);
    if (name !== "doubtful" && boxes.length) this.#turnTo(boxes[0]);
    this.#draw();
    if (name !== "doubtful" && boxes.length) this.#reveal(boxes[0]);
  }

  #fit() {
    const boxes = [...this.#boxes.values()].filter((box) => this.#pageOf(box) === this.#page);
    if (this.#source.document.kind === "pdf" && boxes.length) {
      const [left, right] = [Math.min(...boxes.map((box) => box[0])), Math.max(...boxes.map((box) => box[2]))];
      const zoom = Math.min(MOST_ZOOM, this.#image.naturalWidth / (right - left + 2 * MARGIN));
      this.#image.parentElement.style.width = `${100 * Math.max(1, zoom)}%`;
      this.#frame.scrollTo({ ...this.#placeOf(left - MARGIN, boxes[0][1] - 3 * MARGIN), behavior: "instant" });
    }
    this.#draw();
    const [lit] = [...(this.#marks.get("result") ?? []), ...(this.#marks.get("evidence") ?? [])];
    if (lit) this.#reveal(lit);
  }

  /** Where a point of the file lies in the frame. */
  #placeOf(x, y) {
    const scale = this.#image.width / this.#image.naturalWidth;
    return { left: x * scale, top: (y - (this.#page - 1) * PAGE_PITCH) * scale };
  }

  #reveal([x, y, , bottom]) {
    const { scrollTop, clientHeight } = this.#frame;
    const [top, end] = [y, bottom].map((edge) => this.#placeOf(x, edge).top);
    if (top < scrollTop || end > scrollTop + clientHeight) this.#frame.scrollTo({ top: top - clientHeight / 2 });
  }

  #pageOf(box) {
    return this.#source.document.kind === "pdf" ? Math.floor(box[1] / PAGE_PITCH) + 1 : 1;
  }

  async #turnTo(box) {
    const page = box ? this.#pageOf(box) : 1;
    if (page === this.#page) return;
    this.#page = page;
    const { file, pictures, document } = this.#source;
    if (!pictures.has(page)) pictures.set(page, postForBlob("preview", { file, page }).then(URL.createObjectURL));
    try {
      const url = await pictures.get(page);
      if (page !== this.#page) return;
      this.#image.src = url;
      fill(this.#caption, document.kind === "pdf" ? `Original, page ${page}` : "Original");
    } catch (error) {
      pictures.delete(page);
      fill(this.#caption, error.message);
    }
  }

  #draw() {
    const { naturalWidth, naturalHeight } = this.#image;
    if (!naturalWidth) return;
    const top = (this.#page - 1) * PAGE_PITCH;
    this.#overlay.setAttribute("viewBox", `0 ${top} ${naturalWidth} ${naturalHeight}`);
    const rectangles = [...this.#marks].flatMap(([name, boxes]) =>
      boxes
        .filter((box) => this.#pageOf(box) === this.#page)
        .map(([x, y, right, bottom]) => svg("rect", { class: name, x, y, width: right - x, height: bottom - y })),
    );
    this.#overlay.replaceChildren(...rectangles);
  }
}
