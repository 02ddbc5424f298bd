// Draws the graph, and opens and closes its boxes.

const BOXES_AT_START = 10;

/** A smooth line through dagre's points. */
function curveThrough(points) {
  let path = `M${points[0].x},${points[0].y}`;
  for (let i = 1; i < points.length - 1; ++i) {
    const [here, next] = [points[i], points[i + 1]];
    const end = i === points.length - 2 ? next : { x: (here.x + next.x) / 2, y: (here.y + next.y) / 2 };
    path += `Q${here.x},${here.y} ${end.x},${end.y}`;
  }
  return path;
}

function drawEdge({ points, tensors }, isCrossing) {
  const label = [...tensors].map((tensor) => `${tensor.name} (${formatBytes(tensor.bytes)})`).join("\n");
  const style = isCrossing ? "edge crossing" : "edge";
  return svg("path", { class: style, d: curveThrough(points) }, svg("title", {}, label));
}

class GraphView {
  /** `onSelect` is given the op or partition that was clicked. */
  constructor(subgraph, onSelect) {
    Object.assign(this, buildTree(subgraph), { onSelect, pane: byId("graph"), zoom: 1 });
    byId("zoom-in").onclick = () => this.setZoom(this.zoom * 1.25);
    byId("zoom-out").onclick = () => this.setZoom(this.zoom / 1.25);
    byId("zoom-fit").onclick = () => {
      const { width, height } = layOut(this.root).size;
      this.setZoom(0.99 * Math.min(1, this.pane.offsetWidth / width, this.pane.offsetHeight / height));
    };
    byId("close-all").onclick = () => {
      for (const box of this.places.keys()) if (box.isOpen) setOpen(box, false);
      this.draw();
    };
    // Small partitions are what usually needs explaining.
    let room = BOXES_AT_START - this.root.children.length;
    for (const box of this.root.children.toSorted((a, b) => a.opCount - b.opCount))
      if ((room -= box.opCount - 1) >= 0) setOpen(box, true);
    this.draw();
    this.setZoom(Math.min(1, Math.max(0.6, this.pane.clientWidth / layOut(this.root).size.width)));
    this.pane.scrollTop = 0;
  }

  /** Brings an op or a partition into view. */
  reveal(item) {
    this.selected = this.boxes.get(item);
    for (const box of pathTo(this.selected).slice(1, -1)) setOpen(box, true);
    this.draw();
    this.scrollTo(this.selected);
  }

  click(box) {
    if (box.op ?? box.partition) this.onSelect(box.op ?? box.partition);
    if (box.op) this.selected = box;
    else setOpen(box, !box.isOpen);
    this.draw();
    if (!box.op) this.scrollTo(box);
    this.places.get(box).group.focus({ preventScroll: true });
  }

  scrollTo(box) {
    const [view, place] = [this.pane, this.places.get(box).group].map((node) => node.getBoundingClientRect());
    this.pane.scrollBy(
      place.left - view.left - (view.width - place.width) / 2,
      place.top - view.top - Math.max(24, (view.height - place.height) / 2),
    );
  }

  setZoom(zoom) {
    const { pane } = this;
    const middle = (pane.scrollTop + pane.clientHeight / 2) / pane.scrollHeight;
    const centre = (pane.scrollLeft + pane.clientWidth / 2) / pane.scrollWidth;
    this.zoom = Math.min(3, Math.max(0.02, zoom));
    this.applyZoom();
    pane.scrollTo(centre * pane.scrollWidth - pane.clientWidth / 2, middle * pane.scrollHeight - pane.clientHeight / 2);
  }

  applyZoom() {
    const { width, height } = layOut(this.root).size;
    fill(this.picture, { width: width * this.zoom, height: height * this.zoom }, []);
  }

  drawBox(box, place) {
    const { left, top, width, height } = place;
    const kind = box.op ? "op" : box.isOpen ? "frame" : "closed";
    const [x, y] = [left + width / 2, top + height / 2];
    const centred = (style, dy, content) => svg("text", { class: style, x, y, dy, "text-anchor": "middle" }, content);
    const lines = box.isOpen
      ? [svg("text", { class: "title", x: left + 9, y: top + 18 }, `▾ ${box.title}`)]
      : [
          centred("title", -3, box.op ? shortened(box.title, 26) : `▸ ${box.title}`),
          centred("note", 12, `${box.op ? box.device : counted(box.opCount, "op")} · ${formatCost(box.cost)}`),
        ];
    const group = svg(
      "g",
      {
        class: `${kind} ${box.device ? deviceClass(box.device) : "mixed"} ${box === this.selected ? "selected" : ""}`,
        role: "button",
        tabindex: 0,
        onclick: () => this.click(box),
        onkeydown: (event) => void (event.key === "Enter" && this.click(box)),
      },
      svg("title", {}, box.op ? `${box.title}\n${box.op.label}` : `${box.isOpen ? "Close" : "Open"} ${box.title}`),
      svg("rect", { x: left, y: top, width, height, rx: 6 }),
      lines,
    );
    this.places.set(box, { ...place, group });
    this.picture.append(group);
    if (box.isOpen) this.drawInside(box, left, top + TITLE_ROOM);
  }

  drawInside(box, left, top) {
    const { nodes, edges } = layOut(box);
    const lines = edges.map((edge) => drawEdge(edge, !box.device));
    this.picture.append(svg("g", { transform: `translate(${left} ${top})` }, lines));
    for (const { child, x, y, width, height } of nodes)
      this.drawBox(child, { left: left + x - width / 2, top: top + y - height / 2, width, height });
  }

  /** Edges end at frames, so the selected op gets lines of its own to the ops in other frames. */
  drawLinks(box) {
    const shownAs = (op) => pathTo(this.boxes.get(op)).findLast((above) => this.places.has(above));
    const producers = box.op.inputs.filter((tensor) => tensor.producer).map((tensor) => shownAs(tensor.producer));
    const readers = box.op.outputs.flatMap((tensor) => tensor.readers).map(shownAs);
    const join = (from, to) => {
      if (from.parent === to.parent) return;
      const [a, b] = [this.places.get(from), this.places.get(to)];
      const [x1, y1, x2, y2] = [a.left + 0.8 * a.width, a.top + a.height, b.left + 0.8 * b.width, b.top];
      const d = `M${x1},${y1}C${x1},${y1 + 40} ${x2},${y2 - 40} ${x2},${y2}`;
      this.picture.append(svg("path", { class: "edge remote", d }));
    };
    for (const producer of new Set(producers)) join(producer, box);
    for (const reader of new Set(readers)) join(box, reader);
  }

  draw() {
    const { width, height } = layOut(this.root).size;
    const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, orient: "auto" };
    const arrowSize = { markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8 };
    this.places = new Map();
    this.picture = svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}` },
      svg("marker", { ...arrow, ...arrowSize }, svg("path", { d: "M0,0L8,4L0,8z" })),
    );
    this.drawInside(this.root, 0, 0);
    if (this.selected?.op && this.places.has(this.selected)) this.drawLinks(this.selected);
    this.applyZoom();
    replaceContent(this.pane, this.picture);
  }
}
