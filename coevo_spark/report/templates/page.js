// Shows the rows that the controls select. The user's text only ever goes into textContent.
const report = JSON.parse(document.getElementById("payload").textContent);
const state = {};
const NARROWEST_PANEL = 200, WIDEST_PANEL = 640, MOST_OPEN_LINES = 9;
// Vega would warn of every layer that has no rows, such as the shading of incomplete periods.
const ERRORS_ONLY = 1;
const EMBED = { renderer: "svg", actions: false, defaultStyle: false, logLevel: ERRORS_ONLY };

function unpack({ count, columns }) {
  const rows = Array.from({ length: count }, () => ({}));
  for (const [key, { texts, values }] of Object.entries(columns)) {
    values.forEach((value, row) => (rows[row][key] = texts ? texts[value] : value));
  }
  return rows;
}

function matching(rows, choice) {
  const chosen = Object.entries(choice);
  return rows.filter((row) => chosen.every(([key, value]) => (row[key] ?? value) === value));
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A figure's own controls offer only what exists under the choices before them.
function choose(figure) {
  const choice = {}, selects = [], pageWide = [];
  for (const control of figure.controls) {
    const title = report.titles[control];
    if (control in report.pageWide) {
      const select = document.querySelector(`#controls [name=${control}]`);
      if (!select) continue;
      choice[control] = JSON.parse(select.value);
      pageWide.push(report.pageWide[control] + select.selectedOptions[0].text);
      continue;
    }
    const offered = matching(figure.choices, choice);
    const options = new Map(offered.map((row) => [row[control], row[`${control}_label`]]));
    if (!options.size) continue;
    choice[control] = options.has(state[control]) ? state[control] : [...options.keys()][0];
    const items = [...options].map(
      ([value, text]) => new Option(text, JSON.stringify(value), false, value === choice[control]),
    );
    selects.push(element("label", {}, title, element("select", { name: control }, ...items)));
  }
  return { choice, selects, pageWide };
}

function laidOut(figure, rows, choice, width) {
  const spec = structuredClone(figure.spec);
  const { gutter, own_y, square } = spec.usermeta;
  const panels = new Set(rows.map((row) => row.panel)).size;
  const spacing = report.theme.facet.spacing;
  const panelWidth = (n) => (width - 16 - gutter * (own_y ? n : 1) - spacing * (n - 1)) / n;
  let columns = Math.min(panels, panels === 4 ? 2 : 3);
  while (columns > 1 && panelWidth(columns) < NARROWEST_PANEL) columns--;
  spec.columns = columns;
  spec.spec.width = Math.max(120, Math.min(panelWidth(columns), square ? 300 : WIDEST_PANEL));
  if (square) spec.spec.height = spec.spec.width;
  for (const parameter of spec.params ?? []) parameter.value = choice[parameter.name];
  spec.config = structuredClone(report.theme);
  Object.assign(spec.config.legend, { columns: Math.max(2, Math.floor(width / 110)) });
  if (width < 600) spec.config.legend.layout = { top: { direction: "vertical", margin: 2 } };
  spec.datasets = structuredClone({ rows, periods: report.periods });
  return spec;
}

async function draw(figure) {
  const part = (selector) => figure.node.querySelector(selector);
  const { choice, selects, pageWide } = choose(figure);
  const width = figure.node.clientWidth;
  const shown = JSON.stringify([choice, width]);
  if (shown === figure.shown) return;
  figure.shown = shown;

  const focused = part("form").contains(document.activeElement) && document.activeElement.name;
  part("form").replaceChildren(...selects);
  if (focused) part(`[name=${focused}]`)?.focus();
  part(".chosen").textContent = pageWide.join(" · ");

  const [rows, lines, notes] = ["rows", "lines", "notes"].map((key) => matching(figure[key], choice));
  const cells = (line) => line.cells.map((cell) => element("td", {}, cell));
  part("tbody").replaceChildren(...lines.map((line) => element("tr", {}, ...cells(line))));
  part("details").hidden = !lines.length;
  if (!figure.drawn) part("details").open = lines.length <= MOST_OPEN_LINES;
  figure.drawn = true;
  part(".notes").replaceChildren(...notes.map(({ text }) => element("p", { className: "note" }, text)));
  part(".empty").hidden = rows.length + notes.length > 0;
  part("figcaption").hidden = !rows.length;

  // Drawn aside and then swapped in, so that the page does not jump.
  const chart = element("div", { className: "chart" });
  const view = rows.length ? await vegaEmbed(chart, laidOut(figure, rows, choice, width), EMBED) : null;
  figure.view?.finalize();
  figure.view = view;
  part(".chart").replaceWith(chart);
}

const figures = Object.entries(report.figures).map(([name, figure]) => {
  for (const key of ["rows", "lines", "notes", "choices"]) figure[key] = unpack(figure[key]);
  return Object.assign(figure, { node: document.getElementById(name) });
});

let queue = Promise.resolve(), waiting = 0;
function drawAll() {
  document.body.ariaBusy = "true";
  waiting++;
  queue = queue.then(async () => {
    for (const figure of figures) await draw(figure).catch(console.error);
    if (!--waiting) document.body.ariaBusy = "false";
  });
}

document.addEventListener("change", ({ target }) => {
  state[target.name] = JSON.parse(target.value);
  drawAll();
});
let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(drawAll, 150);
});
drawAll();
