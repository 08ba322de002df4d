// The table of communities, in which the reader chooses the one that the figures below it show.
const ROWS_ON_A_PAGE = 8;
const NATURAL = new Intl.Collator("en", { numeric: true });
const folded = (text) => text.normalize("NFC").trim().toLowerCase();
const COLUMNS = {
  name: "Community",
  set: "Set",
  number: "No.",
  size: "Members",
  since: "From",
  until: "Until",
  events: "Jumps and drops",
  stability: "Stability",
};
const DERIVED = ["name", "set", "number"];

class LookUp {
  static async of({ communities, members }) {
    return new LookUp(matching(await unpack(communities)), await unpack(members));
  }

  constructor(communities, members) {
    Object.assign(this, { members, node: document.getElementById("look-up") });
    const sets = new Map(), hasLabels = communities.some(({ label }) => label);
    this.communities = communities.map((community, row) => {
      const { basis, method, label, panel, since } = community;
      const set = `${basis} (${panel})`, name = label ?? `No. ${community.community}`;
      if (!sets.has(set)) sets.set(set, sets.size);
      const size = `${since ? "up to " : ""}${inWords(community.size)}`;
      const words = `${name} of ${set}, with ${size} member${community.size === 1 ? "" : "s"}`;
      const key = { basis, method, community: community.community };
      return { ...community, row, set, name, words, key, number: hasLabels ? key.community : null };
    });
    this.communities.sort((a, b) => sets.get(a.set) - sets.get(b.set) || b.size - a.size);
    this.columns = Object.keys(COLUMNS).filter((key) => this.communities.some((row) => row[key] != null));

    this.part("[name=set]").append(...[...sets.keys()].map((set) => new Option(set, set)));
    this.part("form").oninput = ({ target }) => this.change({ [target.name]: target.value, page: "" });
    this.part("thead tr").append(...this.columns.map((key) => this.head(key)));
    for (const button of this.node.querySelectorAll(".pages button")) {
      button.onclick = () => this.change({ page: Math.max(0, this.page + Number(button.value)) });
    }
    this.part(".downloads button").onclick = () => this.download();
  }

  part(selector) {
    return this.node.querySelector(selector);
  }

  change(changes) {
    change("look-up", changes);
  }

  head(key) {
    const button = element("button", { type: "button", name: key }, COLUMNS[key]);
    button.onclick = () => {
      const first = ["size", "events", "stability"].includes(key) ? `-${key}` : key;
      const second = first === key ? `-${key}` : key;
      this.change({ sort: address().state.get("sort") === first ? second : first, page: "" });
    };
    return element("th", { scope: "col" }, button);
  }

  // The one in the address, or else the largest of the first set that fits.
  chosen(state) {
    let fitting = this.communities;
    for (const key of ["basis", "method", "community"]) {
      const narrower = fitting.filter((row) => String(row[key]) === state.get(key));
      if (narrower.length) fitting = narrower;
      else if (state.has(key)) break;
    }
    return fitting[0];
  }

  // The rows of the communities that hold this person. A part of an id could be taken for another person.
  rowsOf(person) {
    const node = this.members.columns.get("node"), row = this.members.columns.get("row");
    this.ids ??= Array.from({ length: this.members.count }, (_, stay) => folded(node(stay)));
    return new Set(this.ids.flatMap((id, stay) => (id === person ? [row(stay)] : [])));
  }

  search(state) {
    const [text, person] = ["find", "person"].map((key) => folded(state.get(key) ?? ""));
    const number = text.replace(/^no\.?\s*/, ""), rows = person && this.rowsOf(person);
    const found = this.communities.filter(
      ({ set, label, community, row }) =>
        (state.get("set") ?? set) === set &&
        (!text || String(community) === number || folded(label ?? "").includes(text)) &&
        (!rows || rows.has(row)),
    );
    const isExact = (row) => Boolean(text) && folded(row.label ?? "") === text;
    found.sort((a, b) => isExact(b) - isExact(a));

    const sort = state.get("sort") ?? "", key = sort.replace("-", ""), sign = sort === key ? 1 : -1;
    for (const button of this.node.querySelectorAll("th button")) {
      button.parentNode.ariaSort = button.name !== key ? null : sign > 0 ? "ascending" : "descending";
    }
    if (!this.columns.includes(key)) return found;
    const compare = (a, b) => (typeof a === "number" ? a - b : NATURAL.compare(a, b));
    return found.sort(({ [key]: a }, { [key]: b }) =>
      a == null || b == null ? (a == null) - (b == null) : sign * compare(a, b),
    );
  }

  show(state, chosen) {
    for (const field of this.part("form").elements) {
      const value = state.get(field.name) ?? "";
      if (field.value !== value) field.value = value;
    }
    const found = (this.found = this.search(state));
    const last = Math.max(0, Math.ceil(found.length / ROWS_ON_A_PAGE) - 1);
    const isSearched = found.length < this.communities.length || state.has("sort");
    const usual = isSearched ? 0 : Math.floor(found.indexOf(chosen) / ROWS_ON_A_PAGE);
    this.page = Math.max(0, Math.min(last, parseInt(state.get("page") ?? usual) || 0));
    const first = this.page * ROWS_ON_A_PAGE, rows = found.slice(first, first + ROWS_ON_A_PAGE);
    const hadFocus = this.part("tbody").contains(document.activeElement);
    fill(this.part("tbody"), rows.map((row) => this.line(row, row === chosen)));
    if (hadFocus) this.part("[aria-current] button")?.focus();
    this.part(".pages output").textContent = found.length
      ? `${inWords(first + 1)} to ${inWords(first + rows.length)} of ${inWords(found.length)}`
      : "No community matches.";
    this.part("[value='-1']").ariaDisabled = this.page === 0;
    this.part("[value='1']").ariaDisabled = this.page === last;
    this.part(".downloads").hidden = !found.length;
    if (chosen !== this.named) this.nameMembers((this.named = chosen));
  }

  line(community, isChosen) {
    const [name, ...others] = this.columns.map((key) =>
      key === "stability" ? (community[key]?.toFixed(2) ?? MISSING) : inWords(community[key]),
    );
    const line = tableRow([element("button", { type: "button" }, name), ...others]);
    line.onclick = () => this.change({ ...community.key, page: this.page || "" });
    if (isChosen) line.ariaCurrent = "true";
    return line;
  }

  nameMembers(community) {
    this.part("h4").textContent = community.words;
    const stays = matching(this.members, { row: community.row });
    stays.sort((a, b) => NATURAL.compare(a.node, b.node));
    const item = ({ node, since, until }) =>
      element("li", {}, node, element("small", {}, since ? ` ${since} to ${until ?? "the end"}` : ""));
    fill(this.part(".members"), stays.map(item));
    this.part(".members").hidden = !stays.length;
    this.part(".no-members").hidden = stays.length > 0;
  }

  download() {
    const keys = ["basis", "method", "community", "label", ...this.columns.filter((key) => !DERIVED.includes(key))];
    downloadCsv("communities", this.found.map((row) => Object.fromEntries(keys.map((key) => [key, row[key]]))));
  }
}
