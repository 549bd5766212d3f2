// In the form that starts a game: an invitation's seats are for people, until the host gives one to a bot.

import { all, byId } from "./forms.js";

const form = byId("new-game");
const inviting = () => form.elements.joining?.value === "invite";
const taken = () => all(".seat-row select").filter((plays) => plays.value);

form.addEventListener("change", ({ target }) => {
  if (target.name === "joining" && inviting()) for (const plays of taken()) plays.value = "person";
});
form.addEventListener("click", ({ target }) => {
  if (target.id === "add-seat" && inviting()) taken().at(-1).value = "person";
});
