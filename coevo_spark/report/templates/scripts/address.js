// The page's one state is its address, as in #lag_profile?basis=trade. All else is drawn from it.
function address() {
  const [place, query] = location.hash.slice(1).split(/\?(.*)/);
  return { place, state: new URLSearchParams(query) };
}

function addressOf(place, state) {
  const query = state.toString();
  return `#${place}${query && "?"}${query}`;
}

// An empty value takes its key out.
function changed(state, changes) {
  const next = new URLSearchParams(state);
  // A method and a number name a community only within one basis, and the look-up turns to it.
  const forgotten = "basis" in changes ? { method: "", community: "", page: "" } : {};
  for (const [key, value] of Object.entries({ ...forgotten, ...changes })) {
    if (value === "") next.delete(key);
    else next.set(key, value);
  }
  return next;
}

// The place is where the reader is, for a reload or a copy of the address.
function change(place, changes) {
  const hash = addressOf(place, changed(address().state, changes));
  history.replaceState(null, "", location.href.split("#")[0] + hash);
  show();
}

function keepStateInLinks(state) {
  for (const link of document.querySelectorAll("a[href^='#']")) {
    const place = link.getAttribute("href").slice(1).split("?")[0];
    link.href = addressOf(place, changed(state, Object.fromEntries(new URLSearchParams(link.dataset.view))));
  }
}
