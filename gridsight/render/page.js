// Runs in the browser: lays tables out side by side and measures every cell and text line.
const pen = document.createElement("canvas").getContext("2d");
const range = document.createRange();
const metrics = new Map();

function fontMetrics(element) {
  const style = getComputedStyle(element);
  const font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  if (!metrics.has(font)) {
    pen.font = font;
    metrics.set(font, [pen.measureText("x").fontBoundingBoxAscent, parseFloat(style.fontSize)]);
  }
  return metrics.get(font);
}

function rectsOf(node, start, end) {
  range.setStart(node, start);
  range.setEnd(node, end);
  return [...range.getClientRects()].filter((rect) => rect.width > 0);
}

// The text of a node as the browser wrapped it: [text, rectangle] for each line.
function wrappedLines(node) {
  const text = node.data;
  const lines = [];
  const oneLine = (rects) => rects.every((rect) => Math.abs(rect.top - rects[0].top) < 1);
  for (let start = 0; start < text.length; ) {
    let end = text.length;
    let rects = rectsOf(node, start, end);
    if (!oneLine(rects)) {
      let fits = start + 1;
      while (end - fits > 1) {
        const middle = (fits + end) >> 1;
        if (oneLine(rectsOf(node, start, middle))) fits = middle;
        else end = middle;
      }
      end = fits;
      rects = rectsOf(node, start, start + text.slice(start, end).trimEnd().length);
    }
    if (rects.length) lines.push([text.slice(start, end).trim(), rects]);
    start = end;
    while (/\s/.test(text[start] ?? "")) start++;
  }
  return lines;
}

function measure(frame) {
  const origin = frame.getBoundingClientRect();
  const edges = (first, left = first.left, right = first.right) =>
    [left - origin.left, first.top - origin.top, right - origin.left, first.bottom - origin.top].map(Math.round);
  const fonts = new Map();
  const lines = [];
  const addLines = (holder, index) => {
    const node = holder?.querySelector("span")?.firstChild;
    if (!node) return;
    if (!fonts.has(holder.className)) fonts.set(holder.className, fontMetrics(holder));
    const [ascent, size] = fonts.get(holder.className);
    for (const [text, rects] of wrappedLines(node)) {
      const box = edges(rects[0], Math.min(...rects.map((r) => r.left)), Math.max(...rects.map((r) => r.right)));
      lines.push([text, index, box, Math.round(rects[0].top - origin.top + ascent), size]);
    }
  };
  addLines(frame.querySelector("caption"), null);
  const cells = [...frame.querySelectorAll("td")].map((cell, index) => {
    addLines(cell, index);
    return edges(cell.getBoundingClientRect());
  });
  return { cells, lines };
}

// Reads and writes are kept in separate passes, so that the page is laid out three times in all.
function layOut(items) {
  document.body.innerHTML = items.map((item) => item.html).join("");
  const frames = [...document.body.children];
  const tables = frames.map((frame) => frame.lastChild);
  const natural = tables.map((table) => table.getBoundingClientRect().width);
  tables.forEach((table, i) => {
    const { stretch, maxWidth } = items[i];
    if (stretch !== 1 || natural[i] > maxWidth || items[i].equal)
      table.style.width = `${Math.ceil(Math.min(natural[i] * stretch, maxWidth))}px`;
    table.classList.add("sized");
  });
  const sizes = frames.map((frame) => frame.getBoundingClientRect());
  const shots = frames.map(measure);
  let top = 0;
  frames.forEach((frame, i) => {
    const [width, height] = [Math.ceil(sizes[i].width), Math.ceil(sizes[i].height)];
    shots[i].place = [0, top, width, top + height];
    frame.style.cssText = `top:${top}px;min-width:${width}px;min-height:${height}px`;
    top += height;
  });
  return JSON.stringify(shots);
}
