// The op table. It draws a page of rows at a time, and searches them all.

const ROWS_PER_PAGE = 100;

/** What keeps an op off other devices, and the rewrite that it needs on its own. */
function remarksOn(op) {
  const refusals = Object.entries(op.unsupported ?? {});
  return op.rewrite?.[op.device] ? [[op.device, standing(op, op.device)], ...refusals] : refusals;
}

class OpTable {
  constructor(subgraph, onSelect) {
    Object.assign(this, { subgraph, onSelect, only: null, descending: false });
    this.columns = [
      { title: "Op", key: (op) => op.position },
      { title: "Result", key: (op) => op.label },
      { title: "Partition", key: (op) => op.partition.position },
      ...deviceNames.map((device) => ({ title: device, key: (op) => op.cost[device] ?? -1, isCost: true })),
      { title: "Refusals and rewrites", key: (op) => remarksOn(op).join(" ") },
    ];
    this.sortedBy = this.columns[0];
    this.texts = subgraph.ops.map((op) => `${op.type} ${op.label} ${remarksOn(op).flat().join(" ")}`.toLowerCase());
    replaceContent(
      byId("device-filter"),
      html("option", { value: "" }, "All devices"),
      deviceNames.map((device) => html("option", { value: device }, `On ${device}`)),
    );
    byId("search").oninput = byId("device-filter").onchange = () => this.update();
    byId("clear-filter").onclick = () => this.showOnly(null);
    byId("more").onclick = () => this.addRows();
    this.showOnly(null);
  }

  /** Lists just these ops, or all if null. */
  showOnly(ops) {
    this.only = ops;
    byId("search").value = byId("device-filter").value = "";
    this.update();
  }

  update() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const device = byId("device-filter").value;
    const has = (op, word) => String(op.index) === word || this.texts[op.position].includes(word);
    const order = this.descending ? -1 : 1;
    this.matches = (this.only ?? this.subgraph.ops)
      .filter((op) => (!device || op.device === device) && words.every((word) => has(op, word)))
      .map((op) => [this.sortedBy.key(op), op])
      .sort(([a], [b]) => (a < b ? -order : a > b ? order : 0))
      .map(([, op]) => op);
    const total = this.subgraph.ops.length;
    byId("op-count").textContent = `${this.matches.length.toLocaleString("en")} of ${counted(total, "op")}`;
    byId("clear-filter").hidden = this.matches.length === total;
    replaceContent(byId("ops").tHead, html("tr", {}, this.columns.map((column) => this.heading(column))));
    replaceContent(byId("ops").tBodies[0]);
    this.addRows();
  }

  heading(column) {
    const isSorted = column === this.sortedBy;
    const sort = () => {
      this.descending = isSorted ? !this.descending : Boolean(column.isCost);
      this.sortedBy = column;
      this.update();
    };
    const direction = !isSorted ? "none" : this.descending ? "descending" : "ascending";
    return html("th", { class: column.isCost ? "number" : "", "aria-sort": direction }, link(column.title, sort));
  }

  addRows() {
    const body = byId("ops").tBodies[0];
    const shown = body.rows.length;
    body.append(...this.matches.slice(shown, shown + ROWS_PER_PAGE).map((op) => this.row(op)));
    byId("more").hidden = body.rows.length === this.matches.length;
  }

  row(op) {
    const remark = ([device, text]) => html("div", {}, html("b", {}, device), ` ${text}`);
    const price = (device) =>
      html(
        "td",
        { class: device === op.device ? "number chosen" : "number muted" },
        op.cost[device] === undefined ? "–" : formatCost(op.cost[device]),
      );
    return html(
      "tr",
      {},
      html("td", { class: "name" }, link(opTitle(op), () => this.onSelect(op))),
      html("td", { class: "name", title: op.label }, op.label),
      html("td", { class: "name" }, chip(op.device), ` ${op.partition.position}`),
      deviceNames.map(price),
      html("td", { class: "text" }, remarksOn(op).map(remark)),
    );
  }
}
