// What every page has: opening a link, local times, and the behaviour of forms.

import { all } from "./forms.js";

function openLink() {
  const form = document.getElementById("sign-in");
  if (!form || location.pathname !== "/open" || location.hash.length < 2) return;
  const link = location.href;
  history.replaceState(null, "", "/open"); // so that the token does not stay in the address bar
  // A hidden field, or the browser would offer to save the token as a password.
  Object.assign(form.elements.credential, { type: "hidden", value: link });
  form.submit();
}

function showLocalTimes() {
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  for (const time of all("time")) time.textContent = format.format(new Date(time.dateTime));
}

function setUpSeats(form) {
  const rows = all(".seat-row").map((row) => ({ row, name: row.children[0], plays: row.children[1] }));
  const add = document.getElementById("add-seat");
  const atTable = () => form.elements.dealing.value === "table";
  const tidy = () => {
    for (const { row, plays } of rows) {
      if (atTable() && plays.value) plays.value = "person"; // a bot cannot hold real cards
      row.hidden = !plays.value;
    }
    add.hidden = rows.every(({ plays }) => plays.value);
  };
  add.addEventListener("click", () => {
    const empty = rows.find(({ plays }) => !plays.value);
    empty.plays.value = "greedy";
    tidy();
    empty.name.focus();
  });
  for (const { name, plays } of rows) {
    // Whoever is named is a person, until a bot is chosen for that name.
    name.addEventListener("input", () => name.value && !plays.dataset.chosen && (plays.value = "person"));
    plays.addEventListener("change", () => (plays.dataset.chosen = "yes"));
  }
  form.addEventListener("change", tidy);
  tidy();
}

async function copy(button) {
  const input = document.getElementById(button.dataset.copy);
  input.select();
  // There is no clipboard API over plain HTTP, which is how a club's own network serves this.
  await (navigator.clipboard?.writeText(input.value) ?? document.execCommand("copy"));
  button.textContent = "Copied ✓";
}

openLink();
addEventListener("hashchange", openLink);
showLocalTimes();
for (const change of ["refreshed", "previewed"]) document.addEventListener(change, showLocalTimes);
for (const input of all("input[name=tz]")) input.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
all("#new-game").forEach(setUpSeats);
document.addEventListener("click", ({ target }) => target.dataset?.copy && copy(target));
for (const details of all("[data-open-when-wide]")) details.open ||= matchMedia("(min-width: 46rem)").matches;
for (const form of all("[data-filters]")) {
  form.addEventListener("formdata", ({ formData }) => {
    const filled = [...formData].filter(([, value]) => value);
    for (const name of new Set(formData.keys())) formData.delete(name);
    for (const [name, value] of filled) formData.append(name, value);
  });
}
