// Making moves by tapping. The server lists every legal move with its taps (service/web/choices.py); this narrows them down.

import { all, byId, isSending, openDialog, post, searchable, send } from "./forms.js";

const FEW = 3; // this many moves are all shown as buttons, without a tap
const NEARBY = 6; // this many targets get a button if they have scrolled away
const SEARCH_FROM = 10; // this many buttons get a search
const MARGIN = 16; // pixels between a piece and the dock

let taps = [];
let listing = false;
let byKeyboard = false;
let questions = 0; // so that a late answer to an old question is dropped

const keysOf = (piece) => piece.dataset.key.split(" ");
const pieces = () => all("#board [data-key]");
const moves = () => all("#moves .move").map((form) => ({ form, path: JSON.parse(form.dataset.taps) }));
const movesAfter = (keys) => moves().filter(({ path }) => keys.every((key, index) => path[index]?.[0] === key));
const nextTaps = (keys) => new Map(movesAfter(keys).map(({ path }) => path[keys.length]).filter(Boolean));
const heldPiece = () => pieces().find((piece) => keysOf(piece).includes(taps[0]));
const givesUp = ({ form }) => form.parentElement.id === "given-up";
const isUse = (move) => !givesUp(move) && !("warned" in move.form.dataset);
const labelOf = ({ form }) => form.querySelector("button").textContent;

/** Show what can be tapped after the taps so far. */
export function arrange() {
  if (!byId("moves") || (!movesAfter(taps).length && !heldPiece()?.dataset.try)) taps = [];
  if (!byId("moves")) return;
  const open = movesAfter(taps);
  ringPieces(open);
  showButtons(open);
  byId("hint").textContent = hint(open);
}

function ringPieces(open) {
  const [next, first, held] = [nextTaps(taps), nextTaps([]), heldPiece()];
  const finishing = open.filter(({ path }) => taps.length && path.length === taps.length + 1);
  // A card that can only be thrown away or wasted takes a tap, but has no ring.
  const usable = new Set(open.filter(isUse).map(({ path }) => path[0]?.[0]));
  for (const piece of pieces()) {
    const keys = keysOf(piece);
    const chosen = keys.some((key) => taps.includes(key));
    const ready = keys.some((key) => next.has(key));
    const explains = piece.dataset.try || (held?.dataset.try && piece.dataset.aim);
    const readable = "readable" in piece.dataset;
    piece.disabled = !(chosen || ready || explains || readable || keys.some((key) => first.has(key)));
    piece.classList.toggle("target", ready && taps.length > 0);
    piece.classList.toggle("ready", !taps.length && keys.some((key) => usable.has(key)));
    piece.ariaPressed = chosen ? "true" : null;
    piece.tabIndex = chosen || ready || (readable && !taps.length) ? 0 : -1;
    const verbs = new Set(finishing.filter(({ path }) => keys.includes(path.at(-1)[0])).map((move) => labelOf(move).split(" ")[0]));
    if (verbs.size) piece.dataset.does = [...verbs].join(" or ");
    else delete piece.dataset.does;
  }
}

function showButtons(open) {
  const next = nextTaps(taps);
  const quick = !taps.length && !listing && byId("shortcuts") !== null;
  const everything = listing || (open.length <= FEW && !quick);
  const shown = open.filter(({ path }) => everything || path.length === taps.length);
  // A tap gets a button if the table has no piece for it, or if that is one of a few targets and has scrolled away.
  const reachable = new Set((taps.length && next.size <= NEARBY ? pieces().filter(inSight) : pieces()).flatMap(keysOf));
  const chips = everything ? [] : [...next].filter(([key]) => !reachable.has(key));

  const find = byId("find");
  find.hidden = chips.length + (listing ? shown.length : 0) < SEARCH_FROM;
  const found = (label) => find.hidden || searchable(label).includes(searchable(find.value));
  if (!find.hidden) chips.sort(([, one], [, other]) => one.localeCompare(other));

  for (const { form } of moves()) form.hidden = true;
  for (const move of shown) move.form.hidden = listing && !found(labelOf(move));
  byId("chips").replaceChildren(...chips.filter(([, label]) => found(label)).map(chip));
  if (chips.length && !byId("chips").children.length) byId("chips").textContent = "No card of that name can be used now.";
  byId("shortcuts")?.toggleAttribute("hidden", !quick);
  byId("read").hidden = !heldPiece()?.hasAttribute("data-readable");
  byId("cancel").hidden = !taps.length && !listing;
  byId("list-all").hidden = listing || taps.length > 0 || shown.length === open.length;
  // With a card in hand, the dock keeps only what bears on it, and so hides less of the table.
  for (const id of ["out-of-turn", "recent", "last"]) byId(id)?.toggleAttribute("hidden", taps.length > 0);
}

function hint(open) {
  if (!taps.length) {
    const { default: prompt, ifRinged = "" } = byId("hint").dataset;
    return prompt ?? (byId("board").querySelector(".ready") ? ifRinged : "");
  }
  const finishing = open.filter(({ path }) => path.length === taps.length + 1);
  const hints = new Set(finishing.map(({ form }) => form.dataset.hint).filter(Boolean));
  if (hints.size) return [...hints].map((each) => `${each}.`).join(" ");
  return open.length ? `${open[0].path[0][1]}: choose below.` : "";
}

function chip([key, label]) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
  button.dataset.chip = key;
  return button;
}

/** The part of the window between the pinned notices and the dock. */
function clearBand() {
  const pinned = document.querySelector(".pinned").offsetHeight;
  return { top: pinned + MARGIN, bottom: innerHeight - document.querySelector(".dock").offsetHeight - MARGIN };
}

function inSight(piece) {
  const [{ top, bottom }, band] = [piece.getBoundingClientRect(), clearBand()];
  return top >= band.top - MARGIN && bottom <= band.bottom + MARGIN;
}

/** Scroll as little as shows them all, or else their start. */
function reveal(elements) {
  const boxes = elements.map((each) => each.getBoundingClientRect());
  const band = clearBand();
  const above = Math.min(...boxes.map(({ top }) => top)) - band.top;
  const below = Math.max(...boxes.map(({ bottom }) => bottom)) - band.bottom;
  if (boxes.length && (above < 0 || below > 0)) scrollBy(0, Math.min(above, Math.max(below, 0)));
}

let turnShown = null;

/** When a seat's turn comes, or none of its cards is in sight after its move, bring them into view. */
export function showTurn() {
  const seat = document.querySelector(".yours")?.dataset.seat ?? null;
  // Its own cards count, if it has any to tap, and not a deck at the table's far end.
  const own = all("#board .seat.active .ready");
  const ready = own.length ? own : all("#board .ready");
  if (seat !== null && !taps.length && (seat !== turnShown || (ready.length && !ready.some(inSight)))) {
    reveal(all("#board :is(.seat.active, .ready)"));
    reveal(ready); // if not all of that fits, these matter most
  }
  turnShown = seat;
}

function tap(keys, piece) {
  if (isSending()) return;
  const held = heldPiece();
  const onward = keys.find((key) => nextTaps(taps).has(key));
  const fresh = keys.find((key) => nextTaps([]).has(key));
  const again = keys.some((key) => taps.includes(key));
  const misaimed = held?.dataset.try && piece?.dataset.aim && !fresh;
  if (!(onward || fresh || again || misaimed || (byId("moves") && piece?.dataset.try))) return read(piece);
  forgetRefusal();
  if (onward) taps.push(onward);
  else if (again) taps = [];
  else if (misaimed) return explain({ ...JSON.parse(held.dataset.try), ...JSON.parse(piece.dataset.aim) });
  else taps = [fresh ?? keys.at(-1)];
  const open = movesAfter(taps);
  if (taps.length && open.length === 1 && open[0].path.length === taps.length && "atOnce" in open[0].form.dataset) {
    return send(open[0].form);
  }
  byId("find").value = "";
  arrange();
  if (taps.length === 1) explainMissingMove(open, piece);
  if (piece && !inSight(piece)) {
    reveal([piece]); // the buttons that it brought up would hide it
    arrange();
  }
  if (taps.length) focusNextTap();
}

function explainMissingMove(open, piece) {
  const usual = open.every(givesUp) && open.map(({ form }) => form.dataset.insteadOf).find(Boolean);
  if (usual) explain(JSON.parse(usual));
  else if (piece && "explain" in piece.dataset) {
    const tried = JSON.parse(piece.dataset.try);
    if (!open.some(({ form }) => form.dataset.type === tried.type)) explain(tried);
  }
}

/** A dry run of a move that is not legal, for the rules' own reason. */
async function explain(move) {
  const { action, seat, seen } = byId("moves").dataset;
  if (!action) return;
  const question = questions;
  const { refusal = "" } = await post(action, new URLSearchParams({ move: JSON.stringify(move), seat, seen, dry_run: "true" }));
  if (question === questions) byId("refusal").textContent = refusal;
}

function read(piece) {
  if (!piece?.hasAttribute("data-readable")) return;
  const card = Object.assign(document.createElement("div"), { className: `${piece.className} full` });
  card.classList.remove("ready", "target", "changed");
  card.append(...piece.cloneNode(true).childNodes);
  openDialog(card);
}

export function focusNextTap() {
  const controls = all("#board :is(.target, .ready), #moves :is(button, input:not([type=hidden])), .reveal input:not([type=hidden])");
  if (byKeyboard) controls.find((each) => each.offsetParent)?.focus();
}

function forgetRefusal() {
  questions++;
  if (byId("refusal")) byId("refusal").textContent = "";
}

/** Forget the taps so far. */
export function putBack() {
  taps = [];
  listing = false;
  forgetRefusal();
}

function cancel() {
  putBack();
  arrange();
  focusNextTap();
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("button");
  if (!control) return;
  if (control.dataset.key && control.closest("#board")) tap(keysOf(control), control);
  else if (control.dataset.chip) tap([control.dataset.chip]);
  else if (control.id === "cancel") cancel();
  else if (control.id === "list-all") {
    listing = true;
    arrange();
    if (byKeyboard) byId("moves").querySelector("button").focus();
  } else read(control.id === "read" ? heldPiece() : control);
});
document.addEventListener("input", ({ target }) => target.id === "find" && arrange());
document.addEventListener("pointerdown", () => (byKeyboard = false));
document.addEventListener("keydown", (event) => {
  byKeyboard = true;
  if (event.key === "Escape" && !byId("dialog").open) cancel();
});
