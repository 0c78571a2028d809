// Elements are built from nodes and text, never from markup, so what a file or a model says stays text.

export const byId = (id) => document.getElementById(id);

/** `h("p.note", {onclick}, "text", child)`. Children that are false, null or empty are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const ICONS = {
  alert: "M12 4 3 20h18zM12 10v4.5M12 17.3v.2",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m6 6 12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  down: "M7 14V4H3v10zM7 14l4 7c2 0 3-1.5 2.5-3.5L13 15h6.5l1.5-2-2-8-1.5-1H7",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 20h14",
  edit: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  enlarge: "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6",
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  merge: "M3 6h4l5 6-5 6H3M12 12h9m-3.5-3.5L21 12l-3.5 3.5",
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5m-6 6 6-6 6 6",
  stop: "M7 7h10v10H7z",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  undo: "M8 5 4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
  up: "M7 10v10H3V10zM7 10l4-7c2 0 3 1.5 2.5 3.5L13 9h6.5l1.5 2-2 8-1.5 1H7",
  upload: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4 15v5h16v-5",
};

export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
}

export function button(label, symbol, onclick, style = "quiet") {
  return h(`button.button.${style}`, { type: "button", onclick }, symbol && icon(symbol), label);
}

export function iconButton(label, symbol, onclick) {
  return h("button.button.quiet.square", { type: "button", onclick, title: label, "aria-label": label }, icon(symbol));
}

export function notice(kind, ...children) {
  return h(`div.notice.${kind}`, { role: kind === "bad" && "alert" }, icon("alert"), h("div", {}, children));
}

export function waiting(text) {
  return h("p.waiting", { role: "status" }, h("span.spinner"), text);
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

let fading;

export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => (byId("toast").textContent = ""), 3000 + 40 * text.length);
}

export function saveAs(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
