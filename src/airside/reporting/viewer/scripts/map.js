// A map's layers as Plotly's traces. Places arrive in metres east and north of its centre.

const METRES = { NM: 1852, km: 1000, m: 1 };
const NO_DATA = "#b8bfc7";
const ARC_STEP_DEG = 3;
// Across a longer gap in a track, nobody knows where the aircraft was.
const LONGEST_GAP_S = 180;

const MAP_LAYERS = {
  Track(layer) {
    const line = { color: layer.colour, dash: layer.dash, width: layer.width };
    const hover = layer.points.timestamp || layer.points.altitude ? pointHover(layer) : { hoverinfo: "skip" };
    return [{ ...places(layer.points), mode: "lines", line, opacity: layer.opacity, ...hover }];
  },

  Marks(layer) {
    const { points, scale } = layer;
    const color = scale ? points.value.map((value) => colourOf(value, scale)) : layer.colour;
    const isOpen = layer.symbol.includes("open");
    const marker = { color, symbol: layer.symbol, size: layer.size, line: { width: isOpen ? 1.5 : 0 } };
    const textfont = { size: 11, color: layer.colour };
    const labels = points.label && { mode: "markers+text", text: points.label.map(forPlotly), textfont };
    const marks = { ...places(points), mode: "markers", marker, textposition: "top center", ...labels, ...pointHover(layer) };
    // A ring may lie on any colour, so it gets a white edge.
    const edge = { ...marker, color: "white", line: { width: 4 } };
    const isRing = isOpen && layer.symbol.startsWith("circle");
    return isRing ? [{ ...places(points), name: "", mode: "markers", marker: edge, hoverinfo: "skip" }, marks] : [marks];
  },

  Area(layer) {
    return [{ ...places(layer.points), ...filled(layer.colour), opacity: layer.opacity }];
  },

  Circle(layer) {
    const { x, y } = layer.points ? places(layer.points) : { x: [0], y: [0] };
    const rings = x.flatMap((east, at) => (east === null ? [] : [arc(layer.radius_m, 0, 360, east, y[at])]));
    return [{ ...joined(rings), mode: "lines", line: { color: layer.colour, dash: layer.dash, width: 1 }, hoverinfo: "skip" }];
  },

  // One shape for each colour, and an unseen line that says a cell's value. Markers would be slow to draw.
  Sectors({ cells, scale, name }) {
    const outlines = new Map();
    const middles = cells.value.map((value, at) => {
      const [azimuth, half] = [cells.azimuth_deg[at], cells.width_deg[at] / 2];
      const far = arc(cells.far_m[at], azimuth - half, azimuth + half);
      const near = arc(cells.near_m[at], azimuth + half, azimuth - half);
      const colour = colourOf(value, scale);
      if (!outlines.has(colour)) outlines.set(colour, []);
      outlines.get(colour).push([...far, ...near, far[0]]);
      return arc((cells.near_m[at] + cells.far_m[at]) / 2, azimuth, azimuth)[0];
    });
    const hovertext = cells.value.map((value) => plotlyLines(name, valueText(value, scale)));
    const [x, y] = [0, 1].map((axis) => middles.map((place) => place[axis]));
    return [
      ...[...outlines].map(([colour, shapes]) => ({ ...joined(shapes), ...filled(colour) })),
      { x, y, mode: "lines", line: { width: 0, color: "white" }, hoverinfo: "text", hovertext },
    ];
  },
};

function mapFigure(map, layers, now) {
  const still = layers.flatMap((layer) => (layer.traces ??= inUnit(MAP_LAYERS[layer.kind](layer), layer, map)));
  const moving = layers.filter((layer) => layer.moves).flatMap((layer) => inUnit(aircraft(layer, now), layer, map));
  const reach = map.reach_m / METRES[map.unit];
  const axis = (side) => ({ title: `${side}${map.origin && ` of ${map.origin}`} (${map.unit})`, range: [-reach, reach] });
  return { traces: [...still, ...moving], x: axis("East"), y: { ...axis("North"), scaleanchor: "x" } };
}

function inUnit(traces, layer, map) {
  const scaled = (metres) => metres.map((each) => (each === null ? null : each / METRES[map.unit]));
  return traces.map((trace) => ({ name: forPlotly(layer.name), ...trace, x: scaled(trace.x), y: scaled(trace.y) }));
}

// The marker of a track at this moment, with its ring. There is none where the track does not say.
function aircraft(layer, now) {
  const { east_m, north_m, altitude, timestamp } = layer.points;
  const times = timestamp?.seconds ?? [];
  const after = now === null ? -1 : times.findIndex((time) => time !== null && time >= now);
  const before = times[after] === now ? after : after - 1;
  if (before < 0 || times[after] - times[before] > LONGEST_GAP_S) return [];
  const share = (now - times[before]) / (times[after] - times[before] || 1);
  const between = (values) =>
    values?.[before] == null || values[after] == null ? null : values[before] + share * (values[after] - values[before]);
  const [east, north] = [between(east_m), between(north_m)];
  if (east === null) return [];
  const marker = {
    x: [east],
    y: [north],
    meta: "aircraft",
    mode: "markers+text",
    marker: { color: layer.colour, size: 6 + 2 * layer.width, line: { color: "white", width: 1 } },
    text: [plotlyLines(layer.label || layer.name, feetText(between(altitude)))],
    textposition: north < 0 ? "bottom center" : "top center", // away from the middle, where the other of a pair is
    textfont: { size: layer.width < 2 ? 10 : 12, color: layer.colour },
    hoverinfo: "text",
  };
  const ring = { radius_m: layer.ring_m, points: { east_m: [east], north_m: [north] }, colour: layer.colour, dash: "dot" };
  return [...(layer.ring_m ? MAP_LAYERS.Circle(ring) : []), marker];
}

function places(points) {
  return { x: points.east_m ?? [], y: points.north_m ?? [] };
}

function pointHover({ points, name, label, scale }) {
  const hovertext = places(points).x.map((_, at) => {
    const time = points.timestamp?.seconds?.[at];
    const value = scale && valueText(points.value[at], scale);
    return plotlyLines(label || name, points.label?.[at], time && timeText(time), feetText(points.altitude?.[at]), value);
  });
  return { hoverinfo: "text", hovertext };
}

function filled(colour) {
  return { mode: "lines", fill: "toself", fillcolor: colour, line: { color: colour, width: 0.5 }, hoverinfo: "skip" };
}

function arc(radius, fromDeg, toDeg, east = 0, north = 0) {
  const steps = Math.ceil(Math.abs(toDeg - fromDeg) / ARC_STEP_DEG) || 1;
  return Array.from({ length: steps + 1 }, (_, step) => {
    const angle = ((fromDeg + ((toDeg - fromDeg) * step) / steps) * Math.PI) / 180;
    return [east + radius * Math.sin(angle), north + radius * Math.cos(angle)];
  });
}

function joined(lines) {
  const points = lines.flatMap((line) => [...line, [null, null]]);
  return { x: points.map((point) => point[0]), y: points.map((point) => point[1]) };
}

function colourOf(value, scale) {
  return value === null ? NO_DATA : scale.colours[scale.edges.filter((edge) => value >= edge).length];
}

function valueText(value, scale) {
  return `${scale.title}: ${value === null ? "no data" : numberText(value)}`;
}
