// A table in which a row opens its case.

class CaseTable {
  constructor(root) {
    this.root = root;
    this.table = new Table(root);
    this.view = new CaseView(root.querySelector(".case"));
    this.table.body.addEventListener("click", (event) => this.openAndShow(event.target.closest("tr")));
    this.table.body.addEventListener("keydown", (event) => event.key === "Enter" && this.openAndShow(event.target));
    root.querySelector(".previous").addEventListener("click", () => this.step(-1));
    root.querySelector(".next").addEventListener("click", () => this.step(1));
  }

  async open(row) {
    this.current?.removeAttribute("aria-current");
    this.current = row;
    row.ariaCurrent = "true";
    const facts = this.table.factsOf(row);
    if (row.dataset.case) await this.view.show(row.dataset.case, facts);
    else this.view.showInstead(facts, ...this.howToDraw(row));
  }

  async openAndShow(row) {
    if (!row) return;
    await Promise.all([this.open(row), this.view.stopWaiting()]);
    this.view.root.scrollIntoView({ block: "nearest" });
  }

  // Through the rows as they are sorted and filtered.
  step(by) {
    const at = this.table.matching.indexOf(this.current) + by;
    if (!this.table.matching[at]) return;
    this.table.showUpTo(at + 1);
    this.open(this.table.matching[at]);
  }

  // The commands under the table, with this row's key as Python quoted it.
  howToDraw(row) {
    const commands = this.root.querySelector(".commands").cloneNode(true);
    commands.querySelector(".shell-key").textContent = row.dataset.shellKey;
    commands.querySelector(".python-key").textContent = row.dataset.pythonKey;
    return [element("p", {}, "This page does not hold this picture. Either of these draws it from the saved results:"), commands];
  }
}
