// The system's theme applies until the button is pressed.

import { byId, icon } from "./dom.js";

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

byId("theme").replaceChildren(icon("theme"));
byId("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  localStorage.setItem("theme", root.dataset.theme);
});
