// One figure: its menus, chart, notes, tables and downloads.
class Figure {
  static async of(packed) {
    const [rows, lines, notes] = await Promise.all([packed.rows, packed.lines, packed.notes].map(unpack));
    return new Figure({ ...packed, rows, lines, notes });
  }

  constructor(parts) {
    Object.assign(this, parts, { node: document.getElementById(parts.name) });
    for (const menu of this.menus) {
      const items = menu.options.map(({ value, label }) => new Option(label, value));
      menu.select = element("select", { name: menu.control }, ...items);
      menu.select.onchange = () => change(this.name, { [menu.key]: menu.select.value });
      this.part("form").append(element("label", {}, menu.title, menu.select));
    }
    this.part("details").ontoggle = () => this.listValues();
    for (const button of this.node.querySelectorAll(".downloads button")) {
      button.onclick = () => this.download(button.value);
    }
  }

  part(selector) {
    return this.node.querySelector(selector);
  }

  // Sets the menus. Gives what is chosen, as values and in words.
  choose(state, community) {
    const choice = {}, words = [];
    if (this.ofCommunity && community) {
      Object.assign(choice, community.key);
      words.push(community.words);
      this.part(".chosen span").textContent = community.words;
    }
    for (const { control, key, options, start, select } of this.menus) {
      const find = (wanted) => options.find(({ value }) => String(value) === wanted);
      const option = find(state.get(key)) ?? find(String(start));
      select.value = choice[control] = option.value;
      words.push(option.words);
    }
    return { choice, words: words.join(" · ") };
  }

  async show(state, community) {
    const { choice, words } = this.choose(state, community);
    const width = this.node.clientWidth, shown = JSON.stringify([choice, width]);
    if (shown === this.shown) return;
    const rows = matching(this.rows, choice);
    Object.assign(this, { shown, choice, words, drawn: rows });

    const panels = new Set(rows.map((row) => row.panel));
    let notes = matching(this.notes, choice)
      .filter((note) => note.unless_panel == null || !panels.has(note.unless_panel))
      .map((note) => note.text);
    if (this.ofCommunity && community && !community.drawn) notes = [this.howToDraw()];
    fill(this.part(".notes"), notes.map((text) => element("p", { className: "note" }, text)));
    this.part(".empty").hidden = rows.length + notes.length > 0;
    this.part("figcaption").hidden = this.part(".downloads").hidden = !rows.length;

    const lines = matching(this.lines, choice);
    const isFilled = (_, column) => lines.some((line) => line.cells[column] !== MISSING);
    this.node.querySelectorAll(".summary th").forEach((head, column) => (head.hidden = !isFilled(head, column)));
    fill(this.part(".summary tbody"), lines.map((line) => tableRow(line.cells.filter(isFilled))));
    this.part(".summary").hidden = !lines.length;
    this.part("details").hidden = !lines.length && !rows.length;
    this.listValues();

    // Drawn aside and then swapped in, so that the page does not jump.
    const chart = element("div", { className: "chart" });
    const view = rows.length ? await vegaEmbed(chart, laidOut(this.spec, rows, choice, width), EMBED) : null;
    this.view?.finalize();
    this.view = view;
    this.part(".chart").replaceWith(chart);
  }

  howToDraw() {
    const options = Object.entries(this.choice).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
    const call = `result.plot("${this.name}", ${options.join(", ")})`;
    return `This file has no room for this community. Draw it in Python: ${call}`;
  }

  // What is plotted, with each period's dates.
  values() {
    const oneLine = (value) => (typeof value === "string" ? value.replaceAll("\n", " ") : value);
    const keys = [...this.rows.columns.keys()].filter((key) => !this.onlyDrawn.includes(key));
    return this.drawn.map((row) => ({
      ...Object.fromEntries(keys.map((key) => [key, oneLine(row[key])])),
      ...("period" in row && { when: report.periods[row.period]?.when }),
    }));
  }

  // Leaves out the columns that the menus give, the empty ones, and repeats.
  listValues() {
    const rows = this.part("details").open ? this.values() : [];
    const keys = Object.keys(rows[0] ?? {}).filter(
      (key, place, all) =>
        !(key in this.choice) &&
        rows.some((row) => (row[key] ?? "") !== "") &&
        !all.slice(place + 1).some((other) => rows.every((row) => row[other] === row[key])),
    );
    const heads = keys.map((key) => element("th", { scope: "col" }, key.replaceAll("_", " ")));
    fill(this.part(".values thead tr"), heads);
    fill(this.part(".values tbody"), rows.map((row) => tableRow(keys.map((key) => inWords(row[key])))));
    this.part(".values").hidden = !rows.length;
  }

  download(form) {
    if (form === "csv") return downloadCsv(this.name, this.values());
    const spec = laidOut(this.spec, this.drawn, this.choice, Math.max(900, this.node.clientWidth));
    return downloadImage(this.name, form, { ...spec, title: { text: this.title, subtitle: this.words } });
  }
}
