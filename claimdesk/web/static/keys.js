// Shortcuts. A key works the control that names it in data-key, or in data-own-key within the
// item that has the focus. j and k move between items.
const STOPS = "[data-stop], .evidence";
const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";
const switchedOn = document.getElementById("keys-on");

switchedOn.checked = localStorage.getItem("keys") !== "off";
switchedOn.onchange = () => localStorage.setItem("keys", switchedOn.checked ? "on" : "off");

function work(control) {
  const folded = control.closest("details:not([open])");
  if (folded && !control.matches("summary")) {
    folded.open = true;
    // A hidden button is only revealed: nobody should send a form that they have not seen.
    if (control.matches("button")) return control.focus();
  }
  control.focus();
  if (!control.matches(`${FIELDS}, [data-focus-only]`)) control.click();
}

function move(step) {
  const stops = [...document.querySelectorAll(STOPS)].filter((stop) => stop.checkVisibility());
  const here = stops.findIndex((stop) => (stop.closest("li") ?? stop).contains(document.activeElement));
  stops[here < 0 ? 0 : here + step]?.focus();
}

function controlFor(key) {
  const name = CSS.escape(key);
  const item = document.activeElement.closest("li, .evidence");
  return item?.querySelector(`[data-own-key=${name}]`) ?? document.querySelector(`[data-key~=${name}]`);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.form) {
    event.preventDefault();
    return target.form.querySelector("button").click();
  }
  if (key === "Escape") return target.blur();
  if (!switchedOn.checked || target.matches(FIELDS) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "j" || key === "k") return move(key === "j" ? 1 : -1);
  // A key held down must not decide claim after claim.
  const control = !event.repeat && controlFor(key);
  if (control) {
    event.preventDefault();
    work(control);
  }
});

document.addEventListener("click", (event) => {
  const { opens, confirm: question } = event.target.dataset;
  if (opens) document.getElementById(opens).showModal();
  if (question && !confirm(question)) event.preventDefault();
});
