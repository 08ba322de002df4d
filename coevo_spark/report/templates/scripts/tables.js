// The payload's tables, which come by column, and their rows as elements.
// The user's text only ever goes into text nodes.
const CODES = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array };

function unzipped(text) {
  const bytes = Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

// Gives a function from a row's position to its value.
async function unpackColumn({ values, codes, numbers }, count) {
  if (numbers) {
    const floats = new Float64Array(await unzipped(numbers));
    return (row) => (Number.isNaN(floats[row]) ? null : floats[row]);
  }
  if (!codes) return (row) => values[row];
  const buffer = await unzipped(codes);
  const places = new CODES[buffer.byteLength / count](buffer);
  return (row) => values[places[row]];
}

async function unpack({ count, columns }) {
  const named = async ([key, column]) => [key, await unpackColumn(column, count)];
  return { count, columns: new Map(await Promise.all(Object.entries(columns).map(named))) };
}

// A row matches where the choice agrees with the columns that it has values in.
function matching({ count, columns }, choice = {}) {
  const tests = Object.entries(choice).filter(([key]) => columns.has(key));
  const rows = [];
  for (let row = 0; row < count; row++) {
    if (tests.every(([key, value]) => (columns.get(key)(row) ?? value) === value)) {
      rows.push(Object.fromEntries(Array.from(columns, ([key, column]) => [key, column(row)])));
    }
  }
  return rows;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

const MISSING = "–";
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const FRACTION = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

function inWords(value) {
  if (typeof value !== "number") return String(value ?? MISSING);
  return (Math.abs(value) >= 1000 ? WHOLE : FRACTION).format(value);
}

function tableRow(cells) {
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}
