// Draws the page from its address, and again whenever that or the width changes.
const report = JSON.parse(document.getElementById("payload").textContent);
const figures = await Promise.all(report.figures.map(Figure.of));
const lookUp = report.lookUp && (await LookUp.of(report.lookUp));

let queue = Promise.resolve(), waiting = 0;
function show() {
  const { state } = address(), community = lookUp?.chosen(state);
  keepStateInLinks(state);
  lookUp?.show(state, community);
  document.body.ariaBusy = "true";
  waiting++;
  return (queue = queue.then(async () => {
    // Only the latest state is worth drawing.
    if (waiting === 1) for (const figure of figures) await figure.show(state, community).catch(console.error);
    if (!--waiting) document.body.ariaBusy = "false";
  }));
}

async function arrive() {
  await show();
  const target = document.getElementById(address().place);
  if (!target) return;
  target.scrollIntoView();
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

addEventListener("hashchange", arrive);
// A link to the address that the page already has changes no hash.
addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && arrive());
addEventListener("submit", (event) => event.preventDefault());
let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(show, 150);
});

// A closed section would print empty.
let closed = [];
addEventListener("beforeprint", () => {
  closed = [...closed, ...document.querySelectorAll("details:not([open])")];
  for (const details of closed) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of closed.splice(0)) details.open = false;
});

// Unlike the clipboard's own interface, this also works on a page that is served without https.
document.querySelector("#methods button").onclick = () => {
  getSelection().selectAllChildren(document.querySelector("#methods .text"));
  const said = document.execCommand("copy") ? "Copied." : "Selected. Press Ctrl+C to copy it.";
  document.querySelector("#methods output").textContent = said;
};

arrive();
