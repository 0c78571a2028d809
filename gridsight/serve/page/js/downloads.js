import { postForBlob } from "./api.js";
import { button, saveAs, toast } from "./dom.js";

/** `fields` gives what to send, at the time of the click. */
export function downloadButtons(name, fields) {
  return Object.entries({ CSV: "csv", Excel: "xlsx" }).map(([label, to]) => {
    const download = async () => {
      const blob = await postForBlob("read", { ...fields(), to });
      // Without a byte-order mark, Excel misreads the accents in a CSV file.
      saveAs(`${name}.${to}`, to === "csv" ? new Blob(["\ufeff", blob], { type: blob.type }) : blob);
    };
    const element = button(label, "download", () => download().catch((error) => toast(error.message)));
    element.ariaLabel = `Download ${name} as ${label}`;
    return element;
  });
}
