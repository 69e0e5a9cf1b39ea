"use strict";
// Adds sorting and filtering to tables, which are complete without it.

const FEWEST_TO_FILTER = 7;
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

/** A cell's first number, which is the estimate where an interval follows. NaN if it has none. */
function figure(text) {
  const found = text.replaceAll("\u2212", "-").match(/^[^(\d]*?(-?\d[\d,]*(\.\d+)?)/);
  return found ? Number(found[1].replaceAll(",", "")) : NaN;
}

/** Cells without a figure come last, whichever the direction. */
function compareFigures(one, other, sign) {
  const [a, b] = [figure(one), figure(other)];
  return Number.isNaN(a) - Number.isNaN(b) || sign * (a - b) || 0;
}

function addSorting(table, rows) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((each) => each.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const compare = heading.classList.contains("words") ? (a, b) => sign * collator.compare(a, b) : compareFigures;
      const text = (row) => row.cells[column].textContent;
      table.tBodies[0].append(...[...rows].sort((a, b) => compare(text(a), text(b), sign)));
    });
  });
}

function plain(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

function addFilter(region, rows) {
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter rows" });
  input.setAttribute("aria-label", `Filter rows: ${region.getAttribute("aria-label")}`);
  const count = Object.assign(document.createElement("output"), { value: `${rows.length} rows` });
  const texts = rows.map((row) => plain([...row.cells].map((cell) => cell.textContent).join(" ")));
  input.addEventListener("input", () => {
    const words = plain(input.value).split(/\s+/);
    rows.forEach((row, index) => (row.hidden = !words.every((word) => texts[index].includes(word))));
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  });
  const bar = Object.assign(document.createElement("div"), { className: "filter" });
  bar.append(input, count);
  region.before(bar);
}

for (const table of document.querySelectorAll("table")) {
  const rows = [...table.tBodies[0].rows];
  if (rows.length > 1) addSorting(table, rows);
  if (rows.length >= FEWEST_TO_FILTER) addFilter(table.parentElement, rows);
}
