// Users' text stays text: in the page as text nodes, and in Plotly, which reads some HTML, as entities.

const UNKNOWN = "–";

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function forPlotly(text) {
  return String(text ?? "").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function plotlyLines(...lines) {
  return lines.filter(Boolean).map(forPlotly).join("<br>");
}

// As in 2024-02-05 14:12:54, in UTC whatever the reader's zone.
function timeText(seconds) {
  return new Date(Math.round(seconds) * 1000).toISOString().slice(0, 19).replace("T", " ");
}

function numberText(value) {
  const digits = Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 };
  return value == null ? UNKNOWN : value.toLocaleString("en", digits);
}

function feetText(altitude) {
  return altitude == null ? "" : `${numberText(Math.round(altitude))} ft`;
}
