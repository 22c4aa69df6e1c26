// The place in a page where a case is drawn. It is `aria-busy` until the drawing is done.
// Its text and its room are there at once. Its maps and charts wait until they are seen or printed, or there is time.

class CaseView {
  constructor(root) {
    Object.assign(this, { root, panels: [], slider: null, asked: 0, shown: null, isWaiting: true });
    new ResizeObserver(() => this.fit()).observe(root);
    const onSight = (entries) => entries.some((entry) => entry.isIntersecting) && this.stopWaiting();
    new IntersectionObserver(onSight).observe(root);
    if (!root.classList.contains("has-picture")) addEventListener("beforeprint", () => this.stopWaiting());
  }

  // Printing does not wait for a promise, so nothing here may be awaited before the drawing.
  async stopWaiting() {
    if (!this.isWaiting) return;
    this.isWaiting = false;
    if (this.shown === this.asked) await this.draw(this.now);
  }

  // `rowFacts` are pairs of a heading and a cell, from the row that was opened.
  async show(packed, rowFacts = []) {
    const thisAsk = ++this.asked;
    this.root.ariaBusy = "true";
    const [spec] = await Promise.all([unpackedCase(packed), unpackPlotly()]);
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
    this.shown = thisAsk;
    await (this.slider ? this.slider.moveTo(this.slider.step) : this.draw(null));
  }

  // In the place of a picture that the page does not hold.
  showInstead(rowFacts, ...children) {
    this.asked++;
    this.close();
    this.root.replaceChildren(factList(rowFacts), ...children);
    this.root.ariaBusy = "false";
  }

  async draw(now) {
    this.now = now;
    if (this.isWaiting) return;
    this.width = this.root.clientWidth;
    this.root.style.setProperty("--drawn-width", this.root.querySelector(".panels").clientWidth); // for print.css
    await Promise.all(this.panels.map((panel) => panel.draw(now)));
    if (this.shown === this.asked) this.root.ariaBusy = "false";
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
