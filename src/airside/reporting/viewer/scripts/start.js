// Brings a page to life. Its body is `aria-busy` until every picture is drawn.

async function start() {
  document.body.ariaBusy = "true";
  document.body.classList.add("has-scripts");
  for (const root of document.querySelectorAll(".grid")) new Table(root);
  const drawings = [...document.querySelectorAll(".cases, .case[data-case]")].map((root) => {
    if (root.dataset.case) return () => new CaseView(root).show(root.dataset.case);
    const cases = new CaseTable(root);
    return () => cases.current ?? cases.open(cases.table.rows[0]);
  });
  for (const draw of drawings) {
    await new Promise((done) => setTimeout(done)); // the reader's clicks come first
    await draw();
  }
  document.body.ariaBusy = "false";
}

// For browsers that do not yet let print.css unfold a table.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((each) => (each.open = true));
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
});

start();
