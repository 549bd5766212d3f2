// The time that is left for a move, and the claim that opens when it has run out.

import { all } from "./forms.js";

const dueAt = new WeakMap();

function spoken(seconds) {
  const [days, hours, minutes] = [seconds / 86400, (seconds / 3600) % 24, (seconds / 60) % 60].map(Math.floor);
  if (days) return `${days} d ${hours} h`;
  return hours ? `${hours} h ${minutes} min` : `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}

function tick() {
  for (const timer of all("[role=timer]")) {
    if (!dueAt.has(timer)) dueAt.set(timer, Date.now() + Number(timer.dataset.leftMs));
    const left = Math.ceil((dueAt.get(timer) - Date.now()) / 1000);
    timer.textContent = left > 0 ? `${spoken(left)} left` : "Out of time";
    timer.classList.toggle("paused", left <= 10);
    for (const claim of all(":scope > form", timer.parentElement)) claim.hidden = left > 0;
  }
}

tick();
setInterval(tick, 500);
document.addEventListener("refreshed", tick);
