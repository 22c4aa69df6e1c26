// A panel's legend, in the page and not in the plot, so that it wraps on a phone and stays put during playback.

// `onToggle` gets the name of the layers that the reader hides or shows again.
function legend(layers, onToggle) {
  const named = new Map();
  for (const layer of layers) if (layer.name && !layer.scale && !named.has(layer.name)) named.set(layer.name, layer);
  const entries = [...named].map(([name, layer]) => {
    const entry = element("button", { type: "button", ariaPressed: "true" }, swatch(lookOf(layer), layer.colour), name);
    entry.addEventListener("click", () => {
      entry.ariaPressed = String(entry.ariaPressed !== "true");
      onToggle(name);
    });
    return entry;
  });
  const scales = new Map(layers.filter((layer) => layer.scale).map(({ scale }) => [scale.title, scale]));
  return element("div", { className: "legend" }, ...entries, ...[...scales.values()].map(scaleKey));
}

function scaleKey({ title, edges, colours, labels }) {
  const between = (at) => {
    const [low, high] = [edges[at - 1], edges[at]].map(numberText);
    return at === 0 ? `below ${high}` : at === edges.length ? `${low} or more` : `${low} to ${high}`;
  };
  const classes = [...colours.map((colour, at) => [colour, labels[at] ?? between(at)]), [NO_DATA, "no data"]];
  const keys = classes.map(([colour, label]) => element("span", {}, swatch("block", colour), label));
  return element("div", { className: "scale" }, element("b", {}, title), ...keys);
}

function lookOf({ kind, dash, width, symbol, stop }) {
  if (kind === "Marks") return `mark ${symbol.replaceAll("-", " ")}`;
  if (kind === "Bars") return "block";
  if (kind === "Level") return "line dash";
  if (kind === "Span" && stop === null) return "upright";
  if (["Area", "Band", "Span"].includes(kind)) return "block pale";
  return width === 0 ? "mark circle" : `line ${dash}`;
}

function swatch(look, colour) {
  const made = element("i", { className: `swatch ${look}` });
  made.style.color = colour;
  return made;
}
