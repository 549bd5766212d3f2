// A link shares the standings that the form asks for, also if they have not been shown yet.

import { byId } from "./forms.js";

const share = byId("share");
share?.addEventListener("submit", () => {
  share.setAttribute("action", `/standings/share?${new URLSearchParams(new FormData(byId("which")))}`);
});
