// A table that sorts by any column and filters by words. Its rows are in the page, so it reads without scripts too.

const FIRST_NUMBER = /^[<>≤≥~€ ]*([-+]?\d[\d,]*\.?\d*(e[-+]?\d+)?)/;
const naturally = new Intl.Collator("en", { numeric: true }).compare;

class Table {
  constructor(root) {
    this.body = root.querySelector("tbody");
    this.rows = [...this.body.rows];
    this.headings = [...root.querySelectorAll("th")];
    this.filter = root.querySelector("input[type=search]");
    this.count = root.querySelector(".count");
    this.showAll = root.querySelector(".show-all");
    this.mostShown = this.rows.filter((row) => !row.hidden).length;
    this.matching = this.rows;
    this.headings.forEach((heading, column) => heading.addEventListener("click", () => this.sortBy(column)));
    this.filter?.addEventListener("input", () => this.refresh());
    this.showAll?.addEventListener("click", () => this.showUpTo(Infinity));
  }

  // Numbers start with the largest, and text with the first. What is unknown is always last.
  sortBy(column) {
    const heading = this.headings[column];
    const before = heading.getAttribute("aria-sort");
    const isRising = before ? before === "descending" : heading.classList.contains("text");
    this.headings.forEach((each) => each.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", isRising ? "ascending" : "descending");
    const values = new Map(this.rows.map((row) => [row, sortValue(row.cells[column])]));
    this.rows.sort((first, second) => {
      const [a, b] = [values.get(first), values.get(second)];
      if (a === null || b === null) return (a === null) - (b === null);
      const order = typeof a === "number" && typeof b === "number" ? a - b : naturally(a, b);
      return isRising ? order : -order;
    });
    this.body.append(...this.rows);
    this.refresh();
  }

  showUpTo(count) {
    this.mostShown = Math.max(this.mostShown, count);
    this.refresh();
  }

  refresh() {
    const words = (this.filter?.value ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    this.matching = this.rows.filter((row) => {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const shown = new Set(this.matching.slice(0, this.mostShown));
    for (const row of this.rows) row.hidden = !shown.has(row);
    if (this.count) this.count.textContent = `${numberText(shown.size)} of ${numberText(this.rows.length)} rows shown`;
    if (this.showAll) this.showAll.hidden = shown.size === this.matching.length;
  }

  // Pairs of a heading and this row's cell under it.
  factsOf(row) {
    return this.headings.map((heading, column) => [heading.textContent, row.cells[column].textContent]);
  }
}

function sortValue(cell) {
  const text = cell.textContent.trim();
  if (text === "" || text === UNKNOWN) return null;
  if (cell.dataset.rank) return Number(cell.dataset.rank);
  const number = text.replaceAll("−", "-").match(FIRST_NUMBER);
  const isTime = /^\d+[-:]\d/.test(text);
  const isName = cell.classList.contains("text") && number?.[0].length !== text.length;
  return number && !isTime && !isName ? Number(number[1].replaceAll(",", "")) : text;
}
