// Calls to the server. It keeps nothing for us, so each call carries its files.

import { byId } from "./dom.js";

let unlocking;

function askForKey(wasWrong) {
  const dialog = byId("unlocking");
  unlocking ??= new Promise((resolve) => {
    dialog.querySelector("[role=alert]").hidden = !wasWrong;
    dialog.querySelector("form").reset();
    dialog.returnValue = "";
    dialog.onclose = () => {
      unlocking = null;
      if (dialog.returnValue) sessionStorage.setItem("key", dialog.querySelector("input").value);
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return unlocking;
}

const UNREACHABLE = "The server does not answer. Check that it is running, then try again.";

async function call(path, options = {}) {
  const key = sessionStorage.getItem("key");
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(`v1/${path}`, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  if (response.status === 401 && (await askForKey(Boolean(key)))) return call(path, options);
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error?.message ?? `The server failed with status ${response.status}.`);
}

/** A list becomes a repeated field. */
export function post(path, fields, signal) {
  const body = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) if (value != null) body.append(name, value);
  }
  return call(path, { method: "POST", body, signal });
}

export const postForJson = async (path, fields, signal) => (await post(path, fields, signal)).json();
export const postForBlob = async (path, fields) => (await post(path, fields)).blob();
export const modelName = async () => (await (await call("models")).json()).data[0].root;

export async function ask(fields, onText, signal) {
  const response = await post("ask", { ...fields, stream: true }, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const broken = new Error("The connection broke before the answer came. Try again.");
  let pending = "";
  for (;;) {
    const { value, done } = await reader.read().catch((error) => {
      throw error.name === "AbortError" ? error : broken;
    });
    if (done) throw broken;
    pending += value;
    if (!value.includes("\n")) continue;
    const events = pending.split("\n\n");
    pending = events.pop();
    for (const event of events) {
      const { text, answer, error } = JSON.parse(event.slice("data: ".length));
      if (error) throw new Error(error.message);
      if (answer) return answer;
      onText(text);
    }
  }
}
