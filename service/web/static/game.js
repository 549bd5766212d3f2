// A game's pages: following it live, stepping through versions, sending forms, and making moves by tapping.
// The server renders everything and knows the rules; this only swaps regions and narrows down its list of moves.

import { BY_SCRIPT, all, byId, isSending, onSent, post, send } from "./forms.js";

const RETRY_MS = 2000;
const FEW = 3; // this many moves are all shown as buttons, without a tap
const NEARBY = 6;

const latest = () => Number(byId("game").dataset.latest);
const slider = byId("slider");

// Keeping the page up to date

// The address that the server rendered. The address bar's may name another holder, or a look that was not granted.
const wanted = new URL(byId("game").dataset.ownAddress, location.href);
history.replaceState(null, "", wanted);
let loading = null;
let stale = false;

/** Requests that come while one is under way are folded into one more. */
function refresh() {
  stale = true;
  loading ??= (async () => {
    document.body.ariaBusy = "true";
    while (stale) {
      stale = false;
      await load();
    }
    loading = document.body.ariaBusy = null;
  })();
  return loading;
}

async function load() {
  const url = wanted.href;
  try {
    const response = await fetch(url, { headers: BY_SCRIPT });
    if ([401, 403, 404].includes(response.status)) return location.assign(url);
    if (!response.ok) throw new Error(response.statusText);
    swap(new DOMParser().parseFromString(await response.text(), "text/html"));
    backOnline();
  } catch {
    byId("offline").hidden = false;
    setTimeout(refresh, RETRY_MS);
    return;
  }
  if (!stale && url !== location.href) history.replaceState(null, "", url);
}

function backOnline() {
  byId("offline").hidden = true;
  for (const place of all(".refusal[data-unanswered]")) place.textContent = "";
}

function swap(page) {
  const restore = remember();
  for (const region of all("[data-region]")) {
    const fresh = page.getElementById(region.id);
    if (fresh) region.replaceWith(fresh);
  }
  if (slider) {
    slider.max = latest();
    if (!stale) slider.value = byId("game").dataset.version;
    byId("announcer").textContent = `${byId("last").textContent} ${byId("turn").querySelector("strong").textContent}`;
  }
  arrange();
  ringChanges();
  hideDismissedNews();
  restore();
  document.dispatchEvent(new Event("refreshed"));
}

/** What a person has typed, opened or focused must outlive somebody else's move. */
function remember() {
  const fields = "[data-region] :is(input:not([type=hidden]), select)";
  const nameOf = (control) =>
    control.dataset.key ?? [control.form?.elements.move?.defaultValue ?? control.form?.id, control.name, control.id].join();
  const typed = new Map(all(fields).filter((each) => each.dataset.edited).map((each) => [nameOf(each), each.value]));
  const opened = all("[data-region] details[open]").map((each) => each.id);
  const active = document.activeElement;
  const focused = active.closest("[data-region]") && nameOf(active);
  return () => {
    for (const field of all(fields).filter((each) => typed.has(nameOf(each)))) {
      field.value = typed.get(nameOf(field));
      field.dataset.edited = "true";
    }
    for (const id of opened) byId(id)?.setAttribute("open", "");
    if (!focused || active.isConnected) return;
    const controls = all("[data-region] :is(button, input, select):enabled").filter((each) => each.offsetParent);
    const next = controls.find((each) => nameOf(each) === focused);
    if (next) next.focus({ preventScroll: true });
    else if (byKeyboard) focusNextTap();
  };
}

/** On the disputes page: the pieces that only one of its two tables has in that place. */
function ringChanges() {
  const placeOf = (piece) => [".seat", "[role=group]"].map((around) => piece.closest(around)?.ariaLabel);
  const [before, after] = ["#before", "#after"].map((table) =>
    all(`${table} :is(.card, .tile):not(.slot, .back)`).map((piece) => [piece, [placeOf(piece), piece.ariaLabel, piece.textContent].join()]),
  );
  if (!byId("before")) return;
  for (const [these, others] of [[before, after], [after, before]]) {
    const unmatched = others.map(([, looks]) => looks);
    for (const [piece, looks] of these) {
      if (unmatched.includes(looks)) unmatched.splice(unmatched.indexOf(looks), 1);
      else piece.classList.add("changed");
    }
  }
}

let stream = null;
let announced = 0;

async function catchUp() {
  await loading;
  if (announced > latest() && !isSending()) refresh();
}

/** A browser allows six connections to a host, so a tab in the background gives its own up. */
function listen() {
  stream?.close();
  if (document.hidden) return;
  const source = (stream = new EventSource(byId("game").dataset.live));
  source.onmessage = ({ data }) => {
    backOnline();
    announced = Number(data);
    catchUp();
  };
  source.onerror = () => {
    source.close();
    setTimeout(() => stream === source && refresh().then(listen), RETRY_MS);
  };
}

function goTo(version) {
  slider.value = version;
  if (slider.valueAsNumber >= latest()) wanted.searchParams.delete("v");
  else wanted.searchParams.set("v", slider.value);
  taps = [];
  byId("refusal").textContent = "";
  refresh();
}

onSent(async (form, refused) => {
  taps = [];
  listing = false;
  if (!refused) for (const field of form.elements) delete field.dataset.edited;
  await refresh();
});
document.addEventListener("sent", catchUp);

/** News stays until the viewer's next move, or until it is dismissed. */
function hideDismissedNews() {
  for (const item of all("[data-news]")) item.hidden = sessionStorage.getItem(item.dataset.news) !== null;
}

// Tapping

let taps = [];
let listing = false;
let byKeyboard = false;
let asked = 0;

const keysOf = (piece) => piece.dataset.key.split(" ");
const pieces = () => all("#board [data-key]");
const moves = () => all("#moves .move").map((form) => ({ form, path: JSON.parse(form.dataset.taps) }));
const movesAfter = (keys) => moves().filter(({ path }) => keys.every((key, index) => path[index]?.[0] === key));
const nextTaps = (keys) => new Map(movesAfter(keys).map(({ path }) => path[keys.length]).filter(Boolean));
const heldPiece = () => pieces().find((piece) => keysOf(piece).includes(taps[0]));

function arrange() {
  const log = byId("log-list");
  const current = log?.querySelector("[aria-current]");
  if (current) log.scrollTop = current.offsetTop - log.clientHeight / 2;
  if (!movesAfter(taps).length && !heldPiece()?.dataset.try) taps = [];
  if (!byId("moves")) return void (taps = []);

  const open = movesAfter(taps);
  const next = nextTaps(taps);
  const first = nextTaps([]);
  const held = heldPiece();
  const onTable = new Set(pieces().flatMap(keysOf));
  for (const piece of pieces()) {
    const keys = keysOf(piece);
    const chosen = keys.some((key) => taps.includes(key));
    const ready = keys.some((key) => next.has(key));
    const explains = piece.dataset.try || (held?.dataset.try && piece.dataset.aim);
    piece.disabled = !(chosen || ready || explains || keys.some((key) => first.has(key)));
    piece.classList.toggle(taps.length ? "target" : "ready", ready);
    piece.classList.remove(taps.length ? "ready" : "target");
    piece.ariaPressed = chosen ? "true" : null;
    piece.tabIndex = chosen || ready ? 0 : -1;
  }
  const everything = listing || open.length <= FEW;
  for (const { form } of moves()) form.hidden = true;
  for (const { form, path } of open) form.hidden = !everything && path.length > taps.length;
  // A tap gets a button if the table has no piece for it, or if that is one of a few targets and has scrolled away.
  const within = taps.length && next.size <= NEARBY ? new Set(pieces().filter(inSight).flatMap(keysOf)) : onTable;
  const chips = everything ? [] : [...next].filter(([key]) => !within.has(key));
  byId("chips").replaceChildren(...chips.map(chip));
  byId("cancel").hidden = !taps.length && !listing;
  byId("list-all").hidden = taps.length || !open.some(({ form }) => form.hidden);
  const tappable = [...next.keys()].some((key) => onTable.has(key));
  const awaited = byId("board").querySelector("[data-awaited]")?.textContent;
  byId("hint").textContent = taps.length ? (tappable ? "Now tap its target." : "") : (awaited ?? (tappable ? "Tap a card." : ""));
}

function inSight(piece) {
  const { top, bottom } = piece.getBoundingClientRect();
  return top >= 0 && bottom <= Math.min(innerHeight, byId("turn").getBoundingClientRect().top);
}

function chip([key, label]) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
  button.dataset.chip = key;
  return button;
}

function tap(keys, piece) {
  if (isSending()) return;
  asked++;
  byId("refusal").textContent = "";
  const held = heldPiece();
  const onward = keys.find((key) => nextTaps(taps).has(key));
  const fresh = keys.find((key) => nextTaps([]).has(key));
  if (onward) taps.push(onward);
  else if (keys.some((key) => taps.includes(key))) taps = [];
  else if (held?.dataset.try && piece?.dataset.aim && !fresh) return explain(held, piece);
  else taps = [fresh ?? keys.at(-1)];
  const open = movesAfter(taps);
  if (taps.length && open.length === 1) {
    const [{ form, path }] = open;
    const decided = path.length === taps.length && (taps.length > 1 || "atOnce" in form.dataset);
    if (decided && !form.matches(".with-inputs")) return send(form);
  }
  arrange();
  if (taps.length === 1 && piece && "explain" in piece.dataset) {
    const { type } = JSON.parse(piece.dataset.try);
    if (!open.some(({ form }) => form.dataset.type === type)) explain(piece);
  }
  if (piece && piece.getBoundingClientRect().bottom > byId("turn").getBoundingClientRect().top) {
    piece.scrollIntoView({ block: "nearest" }); // the buttons that it brought up would hide it
  }
  if (byKeyboard && taps.length) focusNextTap();
}

/** A dry run of a move that is not legal, for the rules' own reason. */
async function explain(card, target) {
  const move = JSON.stringify({ ...JSON.parse(card.dataset.try), ...JSON.parse(target?.dataset.aim ?? "{}") });
  const { action, seat } = byId("moves").dataset;
  const question = asked;
  const { refusal = "" } = await post(action, new URLSearchParams({ move, seat, seen: latest(), dry_run: "true" }));
  if (question === asked) byId("refusal").textContent = refusal;
}

function focusNextTap() {
  const controls = all("#board :is(.target, .ready), #turn :is(button, input:not([type=hidden]))");
  controls.find((each) => each.offsetParent)?.focus();
}

function cancel() {
  taps = [];
  listing = false;
  asked++;
  arrange();
  if (byId("refusal")) byId("refusal").textContent = "";
  if (byKeyboard) focusNextTap();
}

function pick(button) {
  const { form } = button;
  const input = form.elements.cards;
  const cards = input.value.split(",").map((card) => card.trim()).filter(Boolean);
  const needed = Number(form.dataset.wanted);
  do cards.push(button.dataset.pick);
  while ("rest" in button.dataset && cards.length < needed);
  input.value = cards.join(", ");
  input.dataset.edited = "true";
  if (cards.length === needed) send(form);
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a");
  if (!control) return;
  const { key, chip, go, step } = control.dataset;
  if (key) tap(keysOf(control), control);
  else if (chip) tap([chip]);
  else if (control.dataset.pick) pick(control);
  else if (step) goTo(slider.valueAsNumber + Number(step));
  else if ("dismiss" in control.dataset) {
    sessionStorage.setItem(control.parentElement.dataset.news, "dismissed");
    hideDismissedNews();
  } else if (control.id === "cancel") cancel();
  else if (control.id === "list-all") {
    listing = true;
    arrange();
    if (byKeyboard) byId("moves").querySelector("button").focus();
  } else if (go && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    goTo(go);
  }
});
document.addEventListener("input", ({ target }) => (target === slider ? goTo(slider.value) : (target.dataset.edited = "true")));
document.addEventListener("pointerdown", () => (byKeyboard = false));
document.addEventListener("keydown", (event) => {
  byKeyboard = true;
  if (event.key === "Escape") return cancel();
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.altKey || event.metaKey || event.target.matches("input, select, .scroll")) return;
  event.preventDefault();
  if (slider) goTo(slider.valueAsNumber + step);
  else document.querySelector(`a[rel=${step < 0 ? "prev" : "next"}]`)?.click();
});
document.addEventListener("visibilitychange", listen);
addEventListener("offline", () => (byId("offline").hidden = false));
addEventListener("online", refresh);
addEventListener("pagehide", () => stream?.close());
addEventListener("pageshow", listen);

hideDismissedNews();
arrange();
ringChanges();
document.querySelector(".own .ready, .middle .ready")?.scrollIntoView({ block: "nearest" });
document.documentElement.dataset.ready = "true";
