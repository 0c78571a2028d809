// The ways in which files reach the page: the chooser, dropping, pasting and the examples.

import { byId, fill, h, toast } from "./dom.js";
import { addFiles } from "./sources.js";
import { announce } from "./state.js";

const chooser = byId("chooser");
for (const opener of document.querySelectorAll("[data-choose]")) opener.addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  addFiles([...chooser.files]);
  chooser.value = "";
});

const veil = byId("veil");
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  veil.hidden = false;
});
veil.addEventListener("dragleave", () => (veil.hidden = true));
addEventListener("drop", (event) => {
  veil.hidden = true;
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  addFiles([...event.dataTransfer.files]);
});

addEventListener("paste", (event) => {
  const { clipboardData: clipboard, target } = event;
  const text = clipboard.getData("text/plain");
  if (target.closest?.("input, textarea") && target.id !== "question") return;
  // A spreadsheet copies its cells both as text and as a picture, and the text is exact.
  const hasCells = /\t.*\n.*\t/.test(text);
  const isTable = hasCells || (target.id !== "question" && !clipboard.files.length && text.trim().includes("\n"));
  const files = isTable ? [new File([text], hasCells ? "pasted.tsv" : "pasted.txt")] : [...clipboard.files];
  if (!files.length) return;
  event.preventDefault();
  addFiles(files);
});

async function get(name) {
  const response = await fetch(`page/examples/${name}`);
  if (!response.ok) throw new Error(`The example ${name} is missing.`);
  return response;
}

async function open({ files, questions }) {
  addFiles(await Promise.all(files.map(async (name) => new File([await (await get(name)).blob()], name))));
  announce("example", questions);
}

export async function showExamples() {
  const examples = await (await get("examples.json")).json();
  fill(byId("examples"), examples.map((example) =>
    h("button.example", { onclick: () => open(example).catch((error) => toast(error.message)) },
      h("img", { src: `page/examples/${example.picture}`, alt: "" }),
      h("strong", {}, example.title),
      h("span", {}, example.questions[0]),
    ),
  ));
}
