// The API's reference, drawn from its OpenAPI description.

import { byId, fill, h } from "./dom.js";
import "./theme.js";

const api = await (await fetch("openapi.json")).json();
const base = new URL(".", location).href;
const resolved = (schema) => (schema.$ref ? api.components.schemas[schema.$ref.split("/").at(-1)] : schema);
const prose = (text = "") => text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

const SAMPLES = {
  file: "@table.png",
  question: "Who has the most?",
  code: "len(df)",
  approved: "false",
  messages: [{ role: "user", content: "Total cost?\n\nItem,Cost\nRent,900\nFood,240" }],
};

function typeOf(schema) {
  if (schema.anyOf) return schema.anyOf.filter(({ type }) => type !== "null").map(typeOf).join(" or ");
  const { type, items, enum: choices, contentMediaType, format } = resolved(schema);
  if (type === "array") return `${typeOf(items)} list`;
  return choices?.join(", ") ?? (contentMediaType || format === "binary" ? "file" : type);
}

function curl(path, media, required) {
  const json = JSON.stringify(Object.fromEntries(required.map((name) => [name, SAMPLES[name]])));
  const options = media === "application/json"
    ? [`--json '${json}'`]
    : required.map((name) => `-F '${name}=${SAMPLES[name]}'`);
  return [`curl ${base}${path.slice(1).replace("{name}", "gridsight")}`, ...options].join(" \\\n  ");
}

function operation(path, method, { description, requestBody }) {
  const [media, body] = Object.entries(requestBody?.content ?? {})[0] ?? [];
  const { properties = {}, required = [] } = body ? resolved(body.schema) : {};
  const fields = Object.entries(properties).map(([name, schema]) =>
    h("tr", {},
      h("th", { scope: "row" }, h("code", {}, name), required.includes(name) && h("span.small", {}, " required")),
      h("td.small", {}, typeOf(schema)),
      h("td", {}, prose(schema.description)),
    ),
  );
  return h("section", {},
    h("h2", {}, h("span.badge", {}, method.toUpperCase()), path),
    description.split("\n\n").map((paragraph) => h("p", {}, prose(paragraph))),
    h("pre", { tabindex: 0 }, curl(path, media, required)),
    fields.length > 0 && h("table", {}, fields),
  );
}

fill(byId("base"), `${base}v1`);
fill(byId("operations"), Object.entries(api.paths).map(([path, methods]) =>
  Object.entries(methods).map(([method, details]) => operation(path, method, details)),
));
