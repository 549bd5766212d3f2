// The card picker of a real table. Picks gather in its text input, and only Enter sends them.

import { all, byId, searchable } from "./forms.js";

const form = () => document.querySelector(".reveal");
const byName = () => form().querySelector(".picker.named") !== null;
const buttons = () => all("[data-pick]", form());
const buttonFor = (text) => buttons().find(({ dataset }) => [dataset.text, dataset.pick].some((each) => searchable(each) === searchable(text)));

/** The cards in the input, and the start of a name that is being typed after them. */
function read() {
  const parts = form().elements.cards.value.split(byName() ? /[,;]/ : /[\s,;]/).map((each) => each.trim()).filter(Boolean);
  const typing = byName() && parts.length && !buttonFor(parts.at(-1)) ? parts.pop() : "";
  return { cards: parts, typing };
}

function write(cards) {
  const input = form().elements.cards;
  input.value = cards.map((card) => `${card}, `).join("");
  input.dataset.edited = "true";
  input.scrollLeft = input.scrollWidth;
  showPicks();
}

export function showPicks() {
  if (!form()) return;
  const { cards, typing } = read();
  const wanted = Number(form().dataset.wanted);
  const picked = cards.map(buttonFor);
  for (const button of buttons()) {
    const usedUp = picked.filter((each) => each === button).length >= Number(button.dataset.copies ?? Infinity);
    button.disabled = usedUp || (wanted > 1 && cards.length >= wanted);
    button.hidden = !searchable(button.textContent).includes(searchable(typing));
  }
  byId("picked").textContent = cards.length && wanted > 1 ? `(${cards.length} of ${wanted})` : "";
}

function pick({ dataset }) {
  const wanted = Number(form().dataset.wanted);
  const cards = wanted === 1 ? [] : read().cards; // a single card is replaced by the next pick
  do cards.push(dataset.text);
  while ("rest" in dataset && cards.length < wanted);
  write(cards);
}

function unpick() {
  const { cards, typing } = read();
  write(typing ? cards : cards.slice(0, -1));
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset?.pick) pick(target);
  else if (target.id === "unpick") unpick();
});
document.addEventListener("input", ({ target }) => target.closest(".reveal") && showPicks());
