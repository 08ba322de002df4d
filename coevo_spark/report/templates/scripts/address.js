// The page's one state is its address, as in #lag_profile?basis=trade. All else is drawn from it.
function address() {
  const [place, query] = location.hash.slice(1).split(/\?(.*)/);
  return { place, state: new URLSearchParams(query) };
}

function addressOf(place, state) {
  const query = state.toString();
  return `#${place}${query && "?"}${query}`;
}

// An empty value takes its key out. The place is where the reader is, for a reload or a copy.
function change(place, changes) {
  const { state } = address();
  // A method and a number name a community only within one basis.
  const forgotten = "basis" in changes ? { method: "", community: "" } : {};
  for (const [key, value] of Object.entries({ ...forgotten, ...changes })) {
    if (value === "") state.delete(key);
    else state.set(key, value);
  }
  history.replaceState(null, "", location.href.split("#")[0] + addressOf(place, state));
  show();
}

function keepStateInLinks(state) {
  for (const link of document.querySelectorAll("a[href^='#']")) {
    link.href = addressOf(link.getAttribute("href").slice(1).split("?")[0], state);
  }
}
