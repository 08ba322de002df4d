// A figure's Vega-Lite specification, fitted to its rows and to the width of the page.
const NARROWEST_PANEL = 180, WIDEST_PANEL = 640, WIDEST_SQUARE = 300, LETTER = 6.4;
// Vega would warn of every layer that has no rows, such as the shading of incomplete periods.
const ERRORS_ONLY = 1;
const EMBED = { renderer: "svg", actions: false, defaultStyle: false, logLevel: ERRORS_ONLY };

function widthOf(rows, field) {
  const lines = [...new Set(rows.map((row) => row[field] ?? ""))].flatMap((text) => `${text}`.split("\n"));
  return LETTER * Math.max(0, ...lines.map((line) => line.length));
}

function laidOut(chart, rows, choice, width) {
  const spec = structuredClone(chart);
  const { own_y, square, names } = spec.usermeta;
  const gutter = Math.max(spec.usermeta.gutter, widthOf(rows, names) + 16);
  const panels = new Set(rows.map((row) => row[spec.facet.field])).size;
  const spacing = report.theme.facet.spacing;
  const panelWidth = (n) => (width - 16 - gutter * (own_y ? n : 1) - spacing * (n - 1)) / n;
  const narrowest = Math.max(NARROWEST_PANEL, widthOf(rows, spec.facet.field));
  const tried = panels === 4 && !square ? [2] : panels % 4 ? [3, 2] : [4, 2];
  spec.columns = tried.find((n) => n <= panels && panelWidth(n) >= narrowest) ?? 1;
  const widest = square ? WIDEST_SQUARE : Math.max(WIDEST_PANEL, spec.spec.width);
  spec.spec.width = Math.max(120, Math.min(panelWidth(spec.columns), widest));
  if (square) spec.spec.height = spec.spec.width;
  for (const parameter of spec.params ?? []) parameter.value = choice[parameter.name];
  spec.config = structuredClone(report.theme);
  const entry = Math.max(110, widthOf(rows, "relation") + 40);
  spec.config.legend.columns = Math.max(1, Math.floor((width - gutter) / entry));
  if (width < 600) spec.config.legend.layout = { top: { direction: "vertical", margin: 2 } };
  spec.datasets = structuredClone({ rows, periods: report.periods });
  return spec;
}
