// Sorting, filtering and taking away a table.

const ROWS_WITHOUT_A_FILTER = 12;
const collator = new Intl.Collator("en", { numeric: true });
const firstOrder = new WeakMap();

// What a cell stands for: a number in full, text, or null.
function valueOf(cell) {
  if (cell.textContent === "–") return null;
  if (!cell.matches("td.n")) return cell.textContent;
  return Number(cell.dataset.v ?? cell.textContent.replaceAll(",", ""));
}

function rowsOf(table, wanted = () => true) {
  return [...table.rows]
    .filter((row) => !row.hidden)
    .map((row) => [...row.cells].filter(wanted).map(valueOf))
    .filter((row) => row.length);
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  if (!firstOrder.has(body)) firstOrder.set(body, [...body.rows]);
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = heading.matches(".n") ? (a, b) => a - b || 0 : collator.compare;
  const keyed = firstOrder.get(body).map((row) => [valueOf(row.cells[heading.cellIndex]), row]);
  // A missing value stays last in both directions, and ties keep the order of the page.
  keyed.sort(([a], [b]) => (a === null) - (b === null) || sign * compare(a, b));
  body.append(...keyed.map(([, row]) => row));
}

// Split what was typed into names. A name may hold commas or spaces if it `exists` with them.
function namesIn(typed, exists) {
  let names = [typed.trim()];
  for (const separator of [/[,;\t\n]/, /\s+/]) {
    names = names.flatMap((name) => (exists(name) ? name : name.split(separator)));
    names = names.map((name) => name.trim()).filter(Boolean);
  }
  return [...new Set(names)];
}

// Pad whole words with spaces, so that MK is not found in CMK, nor HLA in HLA-A.
function wordsOf(text) {
  return ` ${text.toLowerCase().replace(/[\s,;:()]+/g, " ").trim()} `;
}

function wordsOfRow(row) {
  const texts = [...row.querySelectorAll("td:not(.n)")].flatMap((cell) =>
    // The name of a set or a pathway often has underscores for spaces.
    cell.matches(".k.t") ? [cell.textContent, cell.textContent.replaceAll("_", " ")] : cell.textContent,
  );
  return texts.map(wordsOf).join("|");
}

async function filter(figure, input) {
  const rows = [...figure.querySelector("tbody").rows];
  const words = rows.map(wordsOfRow);
  const inSomeRow = (name) => words.some((own) => own.includes(wordsOf(name)));
  const typed = input.value;
  const names = namesIn(typed, inSomeRow);
  rows.forEach((row, at) => {
    row.hidden = names.length > 0 && !names.some((name) => words[at].includes(wordsOf(name)));
  });
  const left = rows.filter((row) => !row.hidden).length;
  const output = figure.querySelector("output");
  output.value = names.length ? `Filtered by ${names.join(", ")}: ${left} of ${rows.length} rows.` : "";

  // A gene without a row of its own still gets its answer.
  const listed = new Set(rows.map((row) => row.querySelector(".k")?.textContent.toLowerCase()));
  const unlisted = names.filter((name) => !listed.has(name.toLowerCase()));
  const ofGenes = rows[0].matches("[data-genes]");
  const answers = await sentencesOn(unlisted, (name) => ofGenes && !inSomeRow(name));
  if (input.value === typed) output.value = [output.value, ...answers].join("\n");
}

function tableTools(figure) {
  const rows = () => rowsOf(figure.querySelector("table"));
  return element(
    "span",
    {},
    button("Copy", "Copy these rows, to paste into a spreadsheet", (event) => copyRows(rows(), event.target)),
    button("CSV", "Download these rows", () => saveRows(rows(), figure)),
  );
}

function equipTable(figure) {
  const tools = element("div", { className: "tools" }, tableTools(figure));
  if (figure.querySelector("tbody").rows.length > ROWS_WITHOUT_A_FILTER) {
    const words = "Filter: a name or a list";
    const input = element("input", { type: "search", placeholder: words, ariaLabel: words });
    input.oninput = () => filter(figure, input);
    tools.prepend(input);
  }
  figure.querySelector("figcaption").after(tools, element("output"));
  for (const heading of figure.querySelectorAll("th")) heading.tabIndex = 0;
}

document.addEventListener("click", ({ target }) => target.matches("th") && sortBy(target));
document.addEventListener("keydown", ({ target, key }) => key === "Enter" && target.matches("th") && sortBy(target));
// Cells that are selected by hand paste as the button's do: one to a column, and none as a formula.
document.addEventListener("copy", (event) => {
  const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
  const holder = range?.commonAncestorContainer;
  if (!holder?.matches?.(".scroll, table, thead, tbody, tr")) return;
  const table = holder.closest(".scroll").querySelector("table");
  const rows = rowsOf(table, (cell) => getSelection().containsNode(cell, true));
  event.clipboardData.setData("text/plain", delimited(rows, "\t"));
  event.preventDefault();
});
