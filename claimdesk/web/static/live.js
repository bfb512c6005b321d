// An element with an id and data-live="milliseconds" is fetched again from this page's URL,
// less and less often, until the server sends it without that attribute.
const SLOWEST = 3000;

async function follow(element) {
  let pause = Number(element.dataset.live);
  let shown = element.outerHTML;
  element.parentElement.querySelector(".announcer") ?? element.before(announcer());
  while (element.dataset.live) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    pause = Math.min(pause * 1.05, SLOWEST);
    const fresh = await fetchElement(element.id).catch(() => null);
    if (!fresh || fresh.outerHTML === shown) continue;
    shown = fresh.outerHTML;
    const focused = element.contains(document.activeElement) && document.activeElement.id;
    element.replaceWith(fresh);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    element = fresh;
    document.querySelector(".announcer").textContent = fresh.dataset.status ?? "";
  }
}

async function fetchElement(id) {
  const response = await fetch(location.href);
  return new DOMParser().parseFromString(await response.text(), "text/html").getElementById(id);
}

function announcer() {
  return Object.assign(document.createElement("p"), { className: "announcer hidden", role: "status" });
}

document.querySelectorAll("[data-live]").forEach(follow);
