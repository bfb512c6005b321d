// Keeps the review screen current without ever replacing what the moderator has typed.
import "./keys.js";
import "./reader.js";

const LOCK_RENEWAL = 30_000;
const IDLE_AFTER = 120_000;
const comparable = (region) => region.outerHTML.replaceAll(/name="csrf_token" value="[^"]*"/g, "");
const regions = () => [...document.querySelectorAll("[data-region]")];
const shown = new Map(regions().map((region) => [region.id, comparable(region)]));
const toast = document.getElementById("toast");
let lastActive = Date.now();
let lastLoad = 0;
let pending = 0;
let toastTimer;

function tell(notes) {
  if (!notes.length) return;
  toast.replaceChildren(...notes);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), toast.querySelector(".error") ? 12_000 : 4000);
}

function complain(textContent) {
  tell([Object.assign(document.createElement("p"), { className: "note error", textContent })]);
}

// `sent` is the region whose form the server has just taken, so its typing may go.
function show(page, sent) {
  const focused = document.activeElement.closest("[id]")?.id;
  for (const region of regions()) {
    const fresh = page.getElementById(region.id);
    const unchanged = comparable(fresh) === shown.get(region.id);
    if (region !== sent && (unchanged || "dirty" in region.dataset)) continue;
    shown.set(region.id, comparable(fresh));
    const scrolled = region.querySelector("#report-text")?.scrollTop;
    region.replaceWith(fresh);
    if (region === sent && scrolled) fresh.querySelector("#report-text")?.scrollTo(0, scrolled);
  }
  if (document.activeElement === document.body) document.getElementById(focused)?.focus();
  describeDecision();
}

async function load(url, options = {}, sent = null) {
  const turn = ++lastLoad;
  const response = await fetch(url, options);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.getElementById("about")) {
    if (response.ok) throw new Error("You are signed out. Sign in from another tab, then go on here.");
    throw new Error(page.querySelector("main p")?.textContent ?? "That did not work.");
  }
  tell([...page.querySelectorAll("main > .note")]);
  // A slow refresh must not undo a later action.
  if (response.status !== 400 && (turn === lastLoad || sent)) show(page, response.ok ? sent : null);
}

async function act(...request) {
  pending += 1;
  try {
    await load(...request);
  } catch (error) {
    complain(error instanceof TypeError ? "The desk is out of reach. What you typed is still here." : error.message);
  }
  pending -= 1;
}

function describeDecision() {
  const ratings = document.querySelector(".ratings");
  const chosen = ratings?.querySelector(":checked")?.dataset.verdict;
  if (!chosen || !ratings.dataset.verdict) return;
  const overriding = chosen !== ratings.dataset.verdict;
  document.getElementById("reason").required = overriding;
  const verb = "decided" in ratings.dataset ? "Save" : overriding ? "Override" : "Accept";
  document.getElementById("decide-next").textContent = `${verb} and next`;
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!("inPlace" in form.dataset)) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  form.ariaBusy = "true";
  await act(location.href, { method: "POST", body }, form.closest("[data-region]"));
  form.ariaBusy = null;
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-in-place]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.replaceState(null, "", link.href.split("#")[0]);
  await act(link.href, {}, document.getElementById("reader"));
  const text = document.getElementById("report-text");
  text?.scrollTo(0, (text.querySelector("mark")?.offsetTop ?? 0) - text.offsetTop - 40);
  text?.focus({ preventScroll: true });
  text?.closest("section").scrollIntoView({ block: "nearest" });
});

document.addEventListener("input", ({ target }) => {
  target.closest("[data-region]")?.setAttribute("data-dirty", "");
  if (!target.closest(".deciding")) return;
  describeDecision();
  // Publishing takes the saved decision, which is no longer the one on show.
  document.querySelector(".publishing button")?.setAttribute("disabled", "");
});

for (const name of ["keydown", "pointermove", "scroll"]) {
  document.addEventListener(name, () => (lastActive = Date.now()), { passive: true });
}

async function refresh() {
  if (document.hidden || pending) return;
  const headers = Date.now() - lastActive > IDLE_AFTER ? { "X-Idle": "1" } : {};
  await load(location.href, { headers }).catch(() => null);
}

async function follow() {
  let lastRefresh = Date.now();
  for (let waits = 0; ; ) {
    await new Promise((resolve) => setTimeout(resolve, Math.min(500 * 1.15 ** waits, 5000)));
    waits = document.querySelector("[data-waiting]") ? waits + 1 : 0;
    if (!waits && Date.now() - lastRefresh < LOCK_RENEWAL) continue;
    await refresh();
    lastRefresh = Date.now();
  }
}

document.addEventListener("visibilitychange", refresh);
if (!document.querySelector("main > .note.error")) tell([...document.querySelectorAll("main > .note")]);
describeDecision();
follow();
