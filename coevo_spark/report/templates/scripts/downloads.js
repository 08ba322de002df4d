// Files that are made in the browser, so they need no network.
function download(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// A spreadsheet would run a text that starts like a formula.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

// The byte-order mark makes Excel read it as UTF-8.
function downloadCsv(name, rows) {
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
  const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
  download(`${name}.csv`, "text/csv", `\ufeff${text}`);
}

async function downloadImage(name, form, spec) {
  const { view, finalize } = await vegaEmbed(element("div"), spec, EMBED);
  if (form === "svg") {
    download(`${name}.svg`, "image/svg+xml", await view.toSVG());
  } else {
    const canvas = await view.toCanvas(2);
    canvas.toBlob((image) => download(`${name}.png`, "image/png", image));
  }
  finalize();
}
