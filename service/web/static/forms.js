// What every page's actions share: the guard against double taps, and the browser's half of actions.py.
//
// <form data-command> is sent by script. The answer is a notice, a refusal, or a page with one of these:
//   #confirm  a preview or a question, shown in a dialog whose button sends the same form again, with the dialog's own inputs
//   #result   shown in place of this page's own #result, or else in a dialog

export const BY_SCRIPT = { "X-Console": "1" };
const DOUBLE_TAP_MS = 500;
const NOTICE_MS = 5000;
const NOTICE_MS_PER_LETTER = 50;
const TIMEOUT_MS = 120000;
// A game's command counts once however often it is sent, so one that hangs is soon sent again.
const COMMAND_TIMEOUTS_MS = [6000, 24000];
const UNANSWERED = "The server did not answer. Sending it again will not count twice.";

export const byId = (id) => document.getElementById(id);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

/** As `searchable` in wording.py. */
export const searchable = (text) =>
  text.replace(/[♠♥♦♣]/g, (sign) => "shdc"["♠♥♦♣".indexOf(sign)])
    .normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").normalize("NFC").replace(/\s+/g, " ").trim();

const dialog = byId("dialog");
const shield = byId("tap-shield");

// Double taps. After a tap, an invisible shield lies under the finger for half a second, and again once the page has
// changed in answer. A second tap lands on it, and not on whatever has appeared there. `data-repeats` opts out.

let lastTap = null;
let shieldTimer = 0;

function raiseShield() {
  if (!lastTap) return;
  (dialog.open ? dialog : document.body).append(shield); // all that is outside an open dialog is inert
  Object.assign(shield.style, { left: `${lastTap.x}px`, top: `${lastTap.y}px` });
  shield.hidden = false;
  clearTimeout(shieldTimer);
  shieldTimer = setTimeout(() => (shield.hidden = true), DOUBLE_TAP_MS);
}

shield.addEventListener("click", (event) => event.stopPropagation());
shield.addEventListener("mousedown", (event) => event.preventDefault()); // the focus stays where it is
document.addEventListener("keydown", () => (lastTap = null));
document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a");
  if (!event.detail || !control || "repeats" in control.dataset) return;
  lastTap = { x: event.clientX, y: event.clientY };
  sessionStorage.setItem("last-tap", JSON.stringify({ ...lastTap, at: Date.now() }));
  raiseShield();
}, true);

const tapOnLastPage = JSON.parse(sessionStorage.getItem("last-tap"));
if (tapOnLastPage && Date.now() - tapOnLastPage.at < DOUBLE_TAP_MS) {
  lastTap = tapOnLastPage;
  raiseShield();
}

// Notices and dialogs

let noticeTimer = 0;

export function notify(text, failed = false) {
  const notice = byId("notice");
  notice.textContent = text;
  notice.classList.toggle("failed", failed);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.textContent = ""), NOTICE_MS + NOTICE_MS_PER_LETTER * text.length);
}

notify(sessionStorage.getItem("notice") ?? "");
sessionStorage.removeItem("notice");

/** `content` gets a Close button, unless it has `.dialog-buttons` of its own. */
export function openDialog(content) {
  dialog.replaceChildren(content);
  if (!content.querySelector(".dialog-buttons")) {
    const close = Object.assign(document.createElement("button"), { type: "button", textContent: "Close" });
    close.dataset.close = "";
    dialog.appendChild(Object.assign(document.createElement("div"), { className: "dialog-buttons" })).append(close);
  }
  dialog.ariaLabel = content.querySelector("h2, .title")?.textContent ?? "";
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  raiseShield();
}

function closeDialog() {
  dialog.close();
  document.body.append(shield);
}

dialog.addEventListener("close", () => dialog.open || document.body.append(shield));
dialog.addEventListener("click", (event) => {
  if (!event.target.closest("[data-close]")) return;
  event.preventDefault();
  closeDialog();
});

// Sending forms

let sending = false;
let awaitingConfirmation = null;
let update = null;
let resultOf = null; // the form whose answer this page's own #result shows

export const isSending = () => sending;

/** A page that can bring itself up to date says how. Any other is loaded again after an action. */
export const onSent = (callback) => (update = callback);

export async function post(url, body, timeoutsMs = url.includes("/do/") ? COMMAND_TIMEOUTS_MS : [TIMEOUT_MS]) {
  const signal = AbortSignal.timeout(timeoutsMs[0]);
  try {
    const response = await fetch(url, { method: "POST", body, headers: BY_SCRIPT, signal });
    if (!response.ok) return { refusal: (await response.json()).detail, field: response.headers.get("X-Console-Field") };
    if (response.headers.get("Content-Type").includes("json")) return await response.json();
    return { page: new DOMParser().parseFromString(await response.text(), "text/html") };
  } catch {
    return signal.aborted && timeoutsMs.length > 1 ? post(url, body, timeoutsMs.slice(1)) : { refusal: UNANSWERED };
  }
}

export function send(form, submitter) {
  const fields = new FormData(form, submitter);
  return sendFields(form, form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields));
}

async function sendFields(form, body, fromDialog = false) {
  if (sending) return;
  sending = true;
  document.body.ariaBusy = "true";
  const answer = await post(form.getAttribute("action"), body);
  if (fromDialog) closeDialog();
  if (answer.page) {
    showRefusal(form, {});
    showPage(answer.page, form, body);
  } else if (answer.refusal === UNANSWERED) {
    showRefusal(form, answer)?.append(" ", retryButton(form, body));
  } else if (answer.location || !(update || answer.refusal)) {
    sessionStorage.setItem("notice", answer.notice);
    return answer.location ? location.assign(answer.location) : location.reload();
  } else {
    if (answer.refusal && form === resultOf) byId("result")?.replaceChildren();
    await update?.(form, Boolean(answer.refusal));
    showRefusal(form, answer);
    if (answer.notice && answer.notice !== byId("last")?.textContent) notify(answer.notice);
  }
  raiseShield();
  sending = false;
  document.body.ariaBusy = null;
  document.dispatchEvent(new Event("sent"));
}

function retryButton(form, body) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Try again" });
  button.addEventListener("click", () => sendFields(form, body));
  return button;
}

function showPage(page, form, body) {
  const preview = page.getElementById("confirm");
  const result = page.getElementById("result");
  if (preview) {
    awaitingConfirmation = { form, body };
    openDialog(preview);
    document.dispatchEvent(new Event("previewed"));
  } else if (byId("result") && !dialog.contains(byId("result"))) {
    byId("result").replaceWith(result);
    resultOf = form;
    result.scrollIntoView({ block: "nearest" });
  } else openDialog(result);
}

/** Beside its form and in view. If the form has left the page, as a notice. Returns where it stands. */
function showRefusal(sent, { refusal = "", field }) {
  const form = sent.isConnected ? sent : byId(sent.id);
  const place = form?.querySelector(".refusal") ?? byId("refusal");
  for (const input of form?.elements ?? []) input.ariaInvalid = field && input.name.split("-").at(-1) === field ? "true" : null;
  if (!place) return void (refusal && notify(refusal, true));
  place.textContent = refusal;
  place.toggleAttribute("data-unanswered", refusal === UNANSWERED);
  if (refusal) place.scrollIntoView({ block: "nearest" });
  return place;
}

document.addEventListener("submit", (event) => {
  if (dialog.contains(event.target) && event.target.closest("#confirm")) {
    event.preventDefault();
    const answers = all("input:not([type=hidden], [type=radio]), input:checked, [name=confirmed]", event.target);
    for (const input of answers) awaitingConfirmation.body.set(input.name, input.value);
    sendFields(awaitingConfirmation.form, awaitingConfirmation.body, true);
  } else if ("command" in event.target.dataset) {
    event.preventDefault();
    send(event.target, event.submitter);
  }
});
// The Back button can bring a page back as it was while its form was being sent.
addEventListener("pageshow", ({ persisted }) => persisted && (sending = document.body.ariaBusy = null));
