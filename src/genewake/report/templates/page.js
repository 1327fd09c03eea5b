"use strict";

const collator = new Intl.Collator("en", { numeric: true });
const firstOrder = new WeakMap();

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  if (!firstOrder.has(body)) firstOrder.set(body, [...body.rows]);
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const numeric = heading.classList.contains("n");
  const keyed = firstOrder.get(body).map((row) => {
    const text = row.cells[heading.cellIndex].textContent.replaceAll(",", "");
    return { row, key: numeric ? parseFloat(text) : text };
  });
  // A missing number stays last in both directions, and ties keep the order of the page.
  keyed.sort((a, b) =>
    numeric
      ? isNaN(a.key) - isNaN(b.key) || sign * (a.key - b.key) || 0
      : sign * collator.compare(a.key, b.key),
  );
  body.append(...keyed.map(({ row }) => row));
}

function filterBy(input) {
  const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
  const rows = [...input.closest("figure").querySelector("tbody").rows];
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  const left = rows.filter((row) => !row.hidden).length;
  input.nextElementSibling.value = words.length ? `${left} of ${rows.length} rows` : "";
}

// Light a gene wherever its section shows it, with its links and the genes at their other ends.
function light(target) {
  for (const mark of document.querySelectorAll(".lit, .dimmed")) mark.classList.remove("lit", "dimmed");
  const gene = target.closest?.("tr[data-genes], g[data-genes]")?.dataset.genes;
  if (gene === undefined) return;
  for (const holder of target.closest(".blocks").querySelectorAll(".picture svg, tbody")) {
    const marks = [...holder.querySelectorAll(`[data-genes~="${gene}"]`)];
    if (marks.length) holder.classList.add("dimmed");
    for (const mark of marks) {
      mark.classList.add("lit");
      for (const end of mark.dataset.genes.split(" ")) {
        for (const node of holder.querySelectorAll(`g[data-genes="${end}"]`)) node.classList.add("lit");
      }
    }
  }
}

const picker = document.getElementById("set");
const view = document.getElementById("view");
const views = picker && [
  view.firstElementChild.cloneNode(true),
  ...[...view.parentNode.querySelectorAll("template")].map((template) => template.content),
];

function showSet(index) {
  picker.value = index;
  view.replaceChildren(views[index].cloneNode(true));
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("th")) sortBy(target.closest("th"));
  if (target.matches(".jump")) {
    showSet(target.value);
    picker.closest("section").scrollIntoView();
  }
});
document.addEventListener("input", ({ target }) => {
  if (target === picker) showSet(picker.value);
  else filterBy(target);
});
document.addEventListener("pointerover", ({ target }) => light(target));
// A browser may restore the picker after a reload, and the view must follow it.
addEventListener("pageshow", () => picker?.selectedIndex > 0 && showSet(picker.value));
