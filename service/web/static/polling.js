// For pages that wait on other people, where there is no game to follow.
//
// An element with `data-poll` is replaced by its namesake from that address, until one comes that has no `data-poll`.
// If that one has `data-leads-to`, the browser goes there. One with the same `data-state` counts as unchanged.

import { BY_SCRIPT, all, isSending } from "./forms.js";

const EVERY_MS = Number(document.querySelector("[data-poll-ms]")?.dataset.pollMs ?? 2000);
const TIMEOUT_MS = 20000;
const lastSent = new WeakMap();
const stateOf = (element) => (element.dataset.poll && element.dataset.state) || element.outerHTML;

async function update(shown) {
  try {
    const response = await fetch(shown.dataset.poll, { headers: BY_SCRIPT, signal: AbortSignal.timeout(TIMEOUT_MS) });
    if ([401, 403, 404].includes(response.status)) return delete shown.dataset.poll;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(shown.id);
    if (!fresh || isSending() || lastSent.get(shown) === stateOf(fresh)) return;
    if (fresh.dataset.leadsTo) return location.replace(fresh.dataset.leadsTo);
    lastSent.set(fresh, stateOf(fresh));
    shown.replaceWith(fresh);
    document.dispatchEvent(new Event("refreshed"));
  } catch {
    // The next round tries again.
  }
}

async function poll() {
  if (!document.hidden) await Promise.all(all("[data-poll]").map(update));
  setTimeout(poll, EVERY_MS);
}

poll();
