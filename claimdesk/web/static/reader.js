// Choosing a span in a report. JavaScript counts UTF-16 units; the server counts code points.
const sentences = new Intl.Segmenter("en", { granularity: "sentence" });
const reader = () => document.getElementById("report-text");

function selectedUnits(box) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.rangeCount) return null;
  const range = selection.getRangeAt(0);
  if (!box.contains(range.startContainer)) return null;
  const upTo = (node, offset) => {
    const before = new Range();
    before.selectNodeContents(box);
    if (box.contains(node)) before.setEnd(node, offset);
    return before.toString().length;
  };
  return [upTo(range.startContainer, range.startOffset), upTo(range.endContainer, range.endOffset)];
}

function pointAt(box, units) {
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && units > walker.currentNode.length) units -= walker.currentNode.length;
  return [walker.currentNode, units];
}

function quoteSelection() {
  const box = reader();
  const form = document.getElementById("quote")?.form;
  const units = box && form && selectedUnits(box);
  if (!units) return;
  const text = box.textContent;
  form.elements.quote.value = text.slice(...units).trim();
  form.elements.start.value = Number(box.dataset.start) + [...text.slice(0, units[0])].length;
}

function stepSentence(box, forward, extend) {
  const all = [...sentences.segment(box.textContent)]
    .filter(({ segment }) => segment.trim())
    .map(({ index, segment }) => [index, index + segment.trimEnd().length]);
  const [start, end] = selectedUnits(box) ?? [0, 0];
  const next = forward ? all.find(([, to]) => to > end) : all.findLast(([from]) => from < start);
  if (!next) return;
  const [from, to] = extend && end ? [Math.min(start, next[0]), Math.max(end, next[1])] : next;
  getSelection().setBaseAndExtent(...pointAt(box, from), ...pointAt(box, to));
  const { top } = getSelection().getRangeAt(0).getBoundingClientRect();
  box.scrollTop += top - box.getBoundingClientRect().top - box.clientHeight / 3;
  quoteSelection();
}

document.addEventListener("selectionchange", quoteSelection);
document.addEventListener("keydown", (event) => {
  if (event.target !== reader()) return;
  if (event.key === "Enter") document.querySelector("#reader [name=stance]")?.focus();
  else if (!["ArrowDown", "ArrowUp"].includes(event.key)) return;
  else stepSentence(event.target, event.key === "ArrowDown", event.shiftKey);
  event.preventDefault();
});
