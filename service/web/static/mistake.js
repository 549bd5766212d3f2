// Rings the pieces of a mistake on one table, and those of the better move on the other.

import { all } from "./forms.js";

function ring() {
  for (const table of all("[data-ring]")) {
    for (const key of JSON.parse(table.dataset.ring)) {
      table.querySelector(`[data-key~="${CSS.escape(key)}"]`)?.classList.add("ringed");
    }
  }
}

document.addEventListener("refreshed", ring);
ring();
