// A chart's layers as Plotly's traces and shapes.

const CHART_TRACES = {
  Line(layer) {
    const mode = [layer.width && "lines", layer.marker_size && "markers"].filter(Boolean).join("+") || "none";
    const line = { color: layer.colour, dash: layer.dash, width: layer.width, shape: layer.is_stepped ? "hv" : "linear" };
    return [{ ...series(layer), mode, line, marker: { color: layer.colour, size: layer.marker_size } }];
  },

  Bars(layer) {
    return [{ ...series(layer), type: "bar", marker: { color: layer.colour, line: { width: 0 } } }];
  },

  // A shape for each stretch in which both edges are known.
  Band(layer) {
    const x = axisValues(layer.x);
    const stretches = [[]];
    x.forEach((place, at) => {
      if ([place, layer.low[at], layer.high[at]].includes(null)) stretches.push([]);
      else stretches.at(-1).push(at);
    });
    const edge = (stretch, y) => stretch.map((at) => [x[at], y[at]]);
    const outlines = stretches.map((each) => [...edge(each, layer.high), ...edge(each, layer.low).reverse()]);
    return [{ ...joined(outlines), ...filled(layer.colour), opacity: 0.2, name: forPlotly(layer.name) }];
  },
};

const CHART_SHAPES = {
  Span({ start, stop, colour }) {
    const [x0, x1] = [start, stop ?? start].map(axisValue);
    const look = stop === null ? { type: "line", line: { color: colour, width: 1.5 } } : shade(colour);
    return start === null ? [] : [{ x0, x1, yref: "paper", y0: 0, y1: 1, ...look }];
  },

  Level({ y, colour }) {
    const line = { color: colour, width: 1.5, dash: "dash" };
    return y === null ? [] : [{ type: "line", xref: "paper", x0: 0, x1: 1, y0: y, y1: y, line }];
  },
};

function chartFigure(chart, layers, now) {
  const xs = chart.layers.map((layer) => layer.x ?? layer.start).filter(Boolean);
  const isOverTime = xs.some((x) => x.seconds !== undefined);
  const type = isOverTime ? "date" : xs.some(hasNames) ? "category" : "linear";
  const shapes = layers.flatMap((layer) => CHART_SHAPES[layer.kind]?.(layer) ?? []);
  if (isOverTime && now !== null) {
    shapes.push({ ...CHART_SHAPES.Span({ start: { seconds: now }, stop: null, colour: INK })[0], name: "now" });
  }
  const range = chart.y_range ? { range: [...chart.y_range] } : {};
  return {
    traces: layers.flatMap((layer) => (layer.traces ??= CHART_TRACES[layer.kind]?.(layer) ?? [])),
    shapes,
    x: { title: chart.x_title, type, ...(isOverTime && { tickangle: 0, nticks: 6 }) },
    y: { title: chart.y_title, ...range, ...(chart.layers.some((layer) => hasNames(layer.y)) && { type: "category" }) },
  };
}

function series(layer) {
  const x = layer.x.seconds?.map((each) => each && timeText(each)) ?? layer.x;
  const shown = (value) => (typeof value === "string" ? value : numberText(value));
  const hovertext = x.map((place, at) => plotlyLines(layer.name, shown(place), shown(layer.y[at])));
  return { name: forPlotly(layer.name), x: axisValues(layer.x), y: axisValues(layer.y), hoverinfo: "text", hovertext };
}

function hasNames(values) {
  return Array.isArray(values) && values.some((each) => typeof each === "string");
}

function axisValues(values) {
  return values.seconds?.map((seconds) => axisValue(seconds === null ? null : { seconds })) ?? values.map(axisValue);
}

function axisValue(value) {
  if (value?.seconds !== undefined) return new Date(value.seconds * 1000).toISOString().slice(0, -1);
  return typeof value === "string" ? forPlotly(value) : value;
}

function shade(colour) {
  return { type: "rect", fillcolor: colour, opacity: 0.22, line: { width: 0 }, layer: "below" };
}
