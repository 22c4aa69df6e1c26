// What packing.py packed: the cases, and Plotly itself.

async function unpackedText(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

async function unpackedCase(base64) {
  return JSON.parse(await unpackedText(base64));
}

let plotlyUnpacked, plotlySource;

function unpackPlotly() {
  plotlyUnpacked ??= unpackedText(document.getElementById("plotly").textContent).then((source) => (plotlySource = source));
  return plotlyUnpacked;
}

// Starting Plotly takes longer than opening the page, so it waits for the first drawing.
function startedPlotly() {
  if (!window.Plotly) document.head.append(element("script", {}, plotlySource));
  return window.Plotly;
}
