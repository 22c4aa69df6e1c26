// Brings a page to life. Its body is `aria-busy` until every case is in its place.

async function start() {
  document.body.ariaBusy = "true";
  document.body.classList.add("has-scripts");
  for (const root of document.querySelectorAll(".grid")) new Table(root);
  const views = await Promise.all([...document.querySelectorAll(".cases, .case[data-case]")].map(withFirstCase));
  document.body.ariaBusy = "false";
  for (const view of views) {
    await new Promise((done) => (window.requestIdleCallback ?? setTimeout)(done)); // the reader comes first
    await view.stopWaiting();
  }
}

async function withFirstCase(root) {
  const cases = root.dataset.case ? null : new CaseTable(root);
  const view = cases?.view ?? new CaseView(root);
  await (cases ? cases.open(cases.table.rows[0]) : view.show(root.dataset.case));
  return view;
}

// For browsers that do not yet let print.css unfold a table.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((each) => (each.open = true));
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
});

start();
