// The merge dialog writes its program itself, so no model is asked.

import { byId, fill, h } from "./dom.js";
import { allTables, listen } from "./state.js";
import { Turn } from "./turn.js";

const dialog = byId("merging");
const { left, right, how, on } = dialog.querySelector("form").elements;
const option = (value, label = value) => h("option", { value }, label);

function update() {
  const table = allTables().find(({ name }) => name === left.value);
  const columns = new Set((table.rows[table.header_rows - 1] ?? []).filter(Boolean));
  fill(on, option("", "The column that fits best"), [...columns].map((name) => option(name)));
  on.disabled = how.value === "stack";
  right.setCustomValidity(left.value === right.value ? "Choose two different tables." : "");
}

byId("merge").addEventListener("click", () => {
  for (const select of [left, right]) fill(select, allTables().map(({ name }) => option(name)));
  right.selectedIndex = 1;
  update();
  dialog.returnValue = "";
  dialog.showModal();
});

for (const select of [left, right, how]) select.addEventListener("change", update);

dialog.addEventListener("close", () => {
  if (!dialog.returnValue) return;
  const names = [left, right].map(({ value }) => JSON.stringify(value)).join(", ");
  if (how.value === "stack") return new Turn(`Append ${right.value} to ${left.value}`).run(`stack(${names})`);
  const key = on.value && `, on=[${JSON.stringify(on.value)}]`;
  const kept = { outer: "", inner: ", keeping only rows that are in both", left: `, keeping all rows of ${left.value}` };
  const question = `Merge ${left.value} with ${right.value}${on.value && ` on ${on.value}`}${kept[how.value]}`;
  new Turn(question).run(`merge(${names}${key}, how="${how.value}")`);
});

listen("sources", () => (byId("merge").hidden = allTables().length < 2));
