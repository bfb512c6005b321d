import "./keys.js";

const boxes = [...document.querySelectorAll("[name=claim]")];
const wholePage = document.getElementById("select-page");
const everyPage = document.querySelector("[name=all]");
const count = document.getElementById("count");
const total = count?.textContent;

document.getElementById("bulk")?.addEventListener("change", ({ target }) => {
  if (target === wholePage || target === everyPage) {
    for (const box of boxes) box.checked = target.checked || target === everyPage;
  }
  const selected = boxes.filter((box) => box.checked).length;
  wholePage.checked = selected === boxes.length;
  wholePage.indeterminate = selected > 0 && !wholePage.checked;
  if (everyPage && !wholePage.checked) everyPage.checked = false;
  count.textContent = selected && !everyPage?.checked ? `${selected} selected` : total;
});

// Leave the filters that are not set out of the URL.
document.querySelector(".filters").addEventListener("formdata", ({ formData }) => {
  const defaults = { state: "pending", sort: "need" };
  for (const [name, value] of [...formData]) {
    if (value === (defaults[name] ?? "")) formData.delete(name);
  }
});
