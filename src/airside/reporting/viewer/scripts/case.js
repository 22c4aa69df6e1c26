// The place in a page where a case is drawn. It is `aria-busy` until the drawing is done.

class CaseView {
  constructor(root) {
    Object.assign(this, { root, panels: [], slider: null, asked: 0, width: root.clientWidth });
    new ResizeObserver(() => this.fit()).observe(root);
  }

  // `rowFacts` are pairs of a heading and a cell, from the row that was opened.
  async show(packed, rowFacts = []) {
    const thisAsk = ++this.asked;
    this.root.ariaBusy = "true";
    const [spec] = await Promise.all([unpackedCase(packed), loadPlotly()]);
    if (thisAsk !== this.asked) return;
    this.close();
    this.panels = spec.panels.filter((each) => each.kind !== "Grid").map((each) => new Panel(each));
    this.slider = spec.slider?.times.seconds?.length ? new Slider(spec.slider, (now) => this.draw(now)) : null;
    const badge = spec.simulated ? element("span", { className: "badge" }, "Simulated") : "";
    this.root.replaceChildren(
      element("h3", {}, spec.title, badge),
      factList([...rowFacts, ...Object.entries(spec.facts)]),
      this.slider?.root ?? "",
      arranged(this.panels.map((panel) => panel.root)),
      ...spec.panels.filter((each) => each.kind === "Grid" && each.rows.length).map(smallTable),
      ...spec.notes.map((note) => element("p", { className: "note" }, note)),
    );
    await (this.slider ? this.slider.moveTo(this.slider.step) : this.draw(null));
    if (thisAsk === this.asked) this.root.ariaBusy = "false";
  }

  // In the place of a picture that the page does not hold.
  showInstead(rowFacts, ...children) {
    this.asked++;
    this.close();
    this.root.replaceChildren(factList(rowFacts), ...children);
    this.root.ariaBusy = "false";
  }

  draw(now) {
    this.now = now;
    this.width = this.root.clientWidth;
    this.root.style.setProperty("--drawn-width", this.root.querySelector(".panels").clientWidth); // for print.css
    return Promise.all(this.panels.map((panel) => panel.draw(now)));
  }

  fit() {
    const isResized = this.root.clientWidth && this.root.clientWidth !== this.width;
    if (isResized && this.panels.length && !matchMedia("print").matches) this.draw(this.now);
  }

  close() {
    this.slider?.pause();
    this.panels.forEach((panel) => panel.close());
    this.panels = [];
  }
}

function factList(facts) {
  const items = facts.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value ?? UNKNOWN)));
  return element("dl", { className: "facts" }, ...items);
}

// Maps on the left and charts on the right. Panels of one kind go two abreast.
function arranged(panels) {
  const tall = panels.filter((panel) => panel.classList.contains("tall"));
  const low = panels.filter((panel) => !tall.includes(panel));
  const columns = tall.length && low.length ? [tall, low].map((each) => element("div", {}, ...each)) : panels;
  return element("div", { className: "panels" }, ...columns);
}

function smallTable({ caption, headings, rows, text_columns }) {
  const line = (tag, cells) =>
    element("tr", {}, ...cells.map((cell, at) => element(tag, { className: at < text_columns ? "text" : "" }, cell ?? UNKNOWN)));
  const body = rows.map((row) => line("td", headings.map((heading) => row[heading])));
  const table = element("table", {}, element("thead", {}, line("th", headings)), element("tbody", {}, ...body));
  return element("div", { className: "small-table" }, element("h4", {}, caption), element("div", { className: "scroll" }, table));
}
