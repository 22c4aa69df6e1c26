// One map or chart of a case, drawn by Plotly.

const [INK, MUTED, FAINT] = ["#1c2733", "#5b6877", "#e6eaee"];
// Only these buttons: Plotly has others that would send the data to its makers.
const PLOTLY_CONFIG = {
  displaylogo: false,
  showTips: false,
  modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]],
};

class Panel {
  constructor(spec) {
    this.spec = spec;
    this.hidden = new Set();
    this.plot = element("div", { className: "plot", role: "img", ariaLabel: spec.title || spec.y_title || "Map" });
    const key = legend(spec.layers, (name) => {
      if (!this.hidden.delete(name)) this.hidden.add(name);
      this.draw(this.now);
    });
    const className = spec.kind === "Map" || spec.is_tall ? "panel tall" : "panel";
    this.root = element("div", { className }, element("h4", {}, spec.title), this.plot, key);
  }

  // `now` is the slider's moment in seconds, or null.
  draw(now) {
    this.now = now;
    const isDue = ({ during }) => !during || now === null || (during.seconds[0] <= now && now <= during.seconds[1]);
    const layers = this.spec.layers.filter((layer) => isDue(layer) && !this.hidden.has(layer.name));
    const { traces, shapes, x, y } = (this.spec.kind === "Map" ? mapFigure : chartFigure)(this.spec, layers, now);
    const layout = {
      xaxis: axisLayout(x),
      yaxis: axisLayout(y),
      shapes,
      width: this.plot.clientWidth,
      height: this.plot.clientHeight,
      margin: { l: 66, r: 8, t: 24, b: x.type === "date" ? 60 : 44 }, // if they are too small, Plotly draws twice
      font: { family: getComputedStyle(this.plot).fontFamily, size: 12, color: INK },
      barmode: "relative",
      hovermode: "closest",
      showlegend: false,
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger scrolls the page
      uirevision: "kept", // the reader's zoom lasts through playback
    };
    return startedPlotly().react(this.plot, traces, layout, PLOTLY_CONFIG);
  }

  close() {
    window.Plotly?.purge(this.plot);
  }
}

function axisLayout({ title, ...given }) {
  const look = { gridcolor: FAINT, linecolor: MUTED, zeroline: false, automargin: true, exponentformat: "none" };
  return { ...look, separatethousands: true, title: { text: forPlotly(title), standoff: 6, font: { size: 12 } }, ...given };
}
