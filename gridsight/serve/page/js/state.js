// What the page holds. It lives in this tab only.

export const state = {
  /** One `Source` for each file. */
  sources: [],
  /** Changes to the tables, oldest first, as the API takes them. */
  edits: [],
  /** One `Turn` for each question. */
  turns: [],
};

const events = new EventTarget();

/** "sources": files came or went. "edit": one was made or undone. "turns": one began or ended. */
export const announce = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));
export const listen = (name, listener) => events.addEventListener(name, (event) => listener(event.detail));

export const readSources = () => state.sources.filter((source) => source.document);
export const allTables = () => readSources().flatMap((source) => source.document.tables);

/** The fields that tell the server about these files and the edits to them. */
export function filesAndEdits(sources, edits) {
  const names = new Set(sources.flatMap((source) => source.document.tables.map((table) => table.name)));
  const own = edits.filter((edit) => names.has(edit.table));
  return { file: sources.map((source) => source.file), edits: JSON.stringify(own) };
}

/** The last edit that replaced this table as a whole. A correction belongs to that version of it. */
export const version = (edits, name) => edits.findLast((edit) => edit.table === name && edit.content);

export function makeEdit(edit) {
  state.edits.push(edit);
  announce("edit", edit);
}

export function undoEdit(edit) {
  state.edits = state.edits.filter((other) => other !== edit);
  announce("edit", edit);
}
