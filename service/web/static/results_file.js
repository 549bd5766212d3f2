// A choice beside the preview of a file, such as what a column holds, brings a new preview.

import { all, byId, send } from "./forms.js";

const form = byId("results-file");
const dialog = byId("dialog");

dialog.addEventListener("change", async ({ target }) => {
  if (target.form !== form) return;
  const { scrollTop } = dialog;
  const preview = byId("confirm");
  const sent = send(form);
  preview.inert = true; // its button would enter the file as it was read before
  await sent;
  if (preview.isConnected) return dialog.close(); // refused: the form says why
  dialog.scrollTop = scrollTop;
  all("select", dialog).find((each) => each.name === target.name)?.focus({ preventScroll: true });
});

// The choices stay in the closed dialog for the next preview, but not for another file.
form.elements.file.addEventListener("change", () => all("[form]", dialog).forEach((each) => each.remove()));
