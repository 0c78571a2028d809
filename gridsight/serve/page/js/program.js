// An answer's program, in colour, and a way to change it.

import { button, fill, h } from "./dom.js";

const KINDS = {
  comment: /#.*/,
  string: /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/,
  keyword: /(?:and|as|def|elif|else|for|from|if|import|in|is|lambda|not|or|return|while|with|False|None|True)\b/,
  literal: /\d[\d_.]*/,
  call: /\w+(?=\()/,
};
const named = Object.entries(KINDS).map(([kind, { source }]) => `(?<${kind}>${source})`);
const TOKEN = new RegExp(`${named.join("|")}|\\w+|[^]`, "g");

function coloured(code) {
  const element = h("code");
  for (const { 0: text, groups } of code.matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    element.append(kind ? h(`span.${kind}`, {}, text) : text);
  }
  element.normalize();
  return element;
}

export function program(code, onRun) {
  const element = h("div.program");
  const heading = (...buttons) => h("header", {}, h("span", {}, "Program"), buttons);

  function show() {
    fill(element, heading(button("Edit", "edit", edit)), h("pre", { tabindex: 0 }, coloured(code)));
  }

  function edit() {
    const field = h("textarea", { "aria-label": "Program", spellcheck: "false", autocapitalize: "off" });
    const run = () => onRun(field.value);
    const cancel = () => {
      show();
      element.querySelector("button").focus();
    };
    field.value = code;
    field.rows = Math.min(code.split("\n").length + 2, 16);
    field.onkeydown = ({ key, ctrlKey, metaKey }) => {
      if (key === "Enter" && (ctrlKey || metaKey)) run();
      if (key === "Escape") cancel();
    };
    fill(element, heading(button("Cancel", null, cancel), button("Run", "check", run, "primary")), field);
    field.focus();
  }

  show();
  return element;
}
