// A game's pages: following it live, and stepping through its versions. The server renders; this swaps regions.

import { BY_SCRIPT, all, byId, isSending, onSent, openDialog } from "./forms.js";
import { showPicks } from "./picker.js";
import { arrange, focusNextTap, putBack, showTurn } from "./taps.js";

const RETRY_MS = 2000;
const FIRST_TIMEOUT_MS = 8000;
const MAX_TIMEOUT_MS = 64000;

const latest = () => Number(byId("game").dataset.latest);
const slider = byId("slider");

// Keeping the page up to date

// The address that the server rendered. The address bar's may name another holder, or a look that was not granted.
const wanted = new URL(byId("game").dataset.ownAddress, location.href);
history.replaceState(null, "", wanted);
let loading = null;
let stale = false;
let timeoutMs = FIRST_TIMEOUT_MS; // it doubles after a failure, so that a slow page arrives in the end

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
    const response = await fetch(url, { headers: BY_SCRIPT, signal: AbortSignal.timeout(timeoutMs) });
    if ([401, 403, 404].includes(response.status)) return location.assign(url);
    if (!response.ok) throw new Error(response.statusText);
    swap(new DOMParser().parseFromString(await response.text(), "text/html"));
    backOnline();
    timeoutMs = FIRST_TIMEOUT_MS;
  } catch {
    timeoutMs = Math.min(2 * timeoutMs, MAX_TIMEOUT_MS);
    byId("offline").hidden = false;
    setTimeout(refresh, RETRY_MS);
    return;
  }
  if (!stale && url !== location.href) history.replaceState(null, "", url);
}

function backOnline() {
  if (!byId("offline").hidden) forgetUnanswered();
  byId("offline").hidden = true;
}

function forgetUnanswered() {
  for (const place of all(".refusal[data-unanswered]")) place.textContent = "";
}

function swap(page) {
  const { restore, refocus } = remember();
  if (Number(page.getElementById("game").dataset.latest) !== latest()) forgetUnanswered();
  for (const region of all("[data-region]")) {
    const fresh = page.getElementById(region.id);
    if (fresh) region.replaceWith(fresh);
  }
  if (slider) {
    slider.max = latest();
    if (!stale) slider.value = byId("game").dataset.version;
    byId("announcer").textContent = `${byId("last").textContent} ${byId("turn").querySelector("strong").textContent}`;
  }
  restore();
  decorate();
  refocus();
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
  const restore = () => {
    for (const field of all(fields).filter((each) => typed.has(nameOf(each)))) {
      field.value = typed.get(nameOf(field));
      field.dataset.edited = "true";
    }
    for (const id of opened) byId(id)?.setAttribute("open", "");
  };
  const refocus = () => {
    if (!focused || active.isConnected) return;
    const controls = all("[data-region] :is(button, input, select):enabled").filter((each) => each.offsetParent);
    const next = controls.find((each) => nameOf(each) === focused);
    if (next) next.focus({ preventScroll: true });
    else focusNextTap();
  };
  return { restore, refocus };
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
  source.addEventListener("rewound", () => location.reload()); // a failover took back moves that the page shows
  source.onerror = () => {
    source.close();
    setTimeout(() => stream === source && refresh().then(listen), RETRY_MS);
  };
}

function goTo(version) {
  slider.value = version;
  if (slider.valueAsNumber >= latest()) wanted.searchParams.delete("v");
  else wanted.searchParams.set("v", slider.value);
  putBack();
  refresh();
}

onSent(async (form, refused) => {
  putBack();
  if (!refused) for (const field of form.elements) delete field.dataset.edited;
  await refresh();
});
document.addEventListener("sent", catchUp);

/** News stays until the viewer's next move, or until it is dismissed. */
function hideDismissedNews() {
  for (const item of all("[data-news]")) item.hidden = sessionStorage.getItem(item.dataset.news) !== null;
}

/** The page's own line on what is awaited takes over when the dock has scrolled off the top. */
function watchDock() {
  document.body.classList.toggle("dock-away", document.querySelector(".dock")?.getBoundingClientRect().top < 0);
}

/** Show the linked page's element of that id in a dialog, or else go there. */
async function openInDialog({ href, dataset }) {
  try {
    const response = await fetch(href, { signal: AbortSignal.timeout(FIRST_TIMEOUT_MS) });
    openDialog(new DOMParser().parseFromString(await response.text(), "text/html").getElementById(dataset.opens));
  } catch {
    location.assign(href);
  }
}

function decorate() {
  const log = document.querySelector("#log #log-list");
  const current = log?.querySelector("[aria-current]");
  if (current) log.scrollTop = current.offsetTop - log.clientHeight / 2;
  hideDismissedNews();
  ringChanges();
  showPicks();
  arrange();
  showTurn();
  watchDock();
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a");
  if (!control) return;
  const { go, step, dismiss, opens } = control.dataset;
  if (step) goTo(slider.valueAsNumber + Number(step));
  else if (dismiss !== undefined) {
    sessionStorage.setItem(control.parentElement.dataset.news, "dismissed");
    hideDismissedNews();
  } else if (opens && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    openInDialog(control);
  } else if (go && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    goTo(go);
  }
});
document.addEventListener("input", ({ target }) => (target === slider ? goTo(slider.value) : (target.dataset.edited = "true")));
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.altKey || event.metaKey || event.target.matches("input, select, .scroll, dialog *")) return;
  event.preventDefault();
  if (slider) goTo(slider.valueAsNumber + step);
  else document.querySelector(`a[rel=${step < 0 ? "prev" : "next"}]`)?.click();
});
document.addEventListener("visibilitychange", listen);
addEventListener("scroll", watchDock, { passive: true });
addEventListener("offline", () => (byId("offline").hidden = false));
addEventListener("online", refresh);
addEventListener("pagehide", () => stream?.close());
addEventListener("pageshow", listen);

decorate();
document.documentElement.dataset.ready = "true";
