// Puts the page together, and takes the questions.

import { modelName } from "./api.js";
import { byId, fill, h, icon, toast } from "./dom.js";
import { showExamples } from "./intake.js";
import "./merging.js";
import { allTables, listen, state } from "./state.js";
import "./theme.js";
import { Turn } from "./turn.js";

const question = byId("question");
const hasKeyboard = matchMedia("(hover: hover)").matches;
let exampleQuestions = [];

for (const element of document.querySelectorAll("[data-icon]")) element.prepend(icon(element.dataset.icon));

const isAsking = () => state.turns.some((turn) => turn.isBusy && !turn.answer);

function ask(text) {
  if (!text.trim() || isAsking()) return;
  if (text === question.value) question.value = "";
  new Turn(text.trim()).ask();
}

function ideas() {
  const table = allTables().find(({ header_rows }) => header_rows === 1);
  const [names] = table?.rows ?? [[]];
  const column = table?.numeric_columns.at(-1);
  const label = names.find((name, index) => name && !table.numeric_columns.includes(index + 1));
  const measure = names[column - 1];
  return label && measure ? [`Which ${label} has the highest ${measure}?`, `Chart ${measure} by ${label}`] : [];
}

function suggest() {
  const asked = state.turns.map((turn) => turn.question);
  const offered = exampleQuestions.length ? exampleQuestions : asked.length ? [] : ideas();
  const left = isAsking() ? [] : offered.filter((text) => !asked.includes(text)).slice(0, asked.length ? 2 : 4);
  const choose = (text) => {
    ask(text);
    if (hasKeyboard) question.focus();
  };
  fill(byId("suggestions"), left.map((text) => h("button.suggestion", { onclick: () => choose(text) }, text)));
}

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  ask(question.value);
});

const stop = () => state.turns.forEach((turn) => turn.answer || turn.stop());
byId("stop").addEventListener("click", () => {
  stop();
  question.focus();
});

question.addEventListener("keydown", (event) => {
  if (event.key === "Escape") stop();
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  ask(question.value);
});

byId("clear").addEventListener("click", () => state.sources.forEach((source) => source.remove()));

addEventListener("beforeunload", (event) => {
  if (state.turns.length || state.edits.length) event.preventDefault();
});

listen("sources", () => {
  const [isEmpty, wasEmpty] = [!state.sources.length, byId("workspace").hidden];
  byId("workspace").hidden = isEmpty;
  byId("welcome").hidden = !isEmpty;
  if (isEmpty) {
    for (const turn of state.turns.splice(0)) turn.stop();
    fill(byId("turns"));
    exampleQuestions = [];
  } else if (wasEmpty && hasKeyboard) question.focus();
  suggest();
});

listen("example", (questions) => {
  exampleQuestions = questions;
  suggest();
});

listen("turns", () => {
  byId("stop").hidden = !isAsking();
  byId("send").hidden = isAsking();
  question.placeholder = state.turns.length ? "Ask a follow-up…" : "Ask about the table…";
  suggest();
});

Promise.all([showExamples(), modelName().then((name) => fill(byId("model"), name))]).catch((error) => toast(error.message));
