// The graph. Ops and partitions form a tree whose branches open, so that dagre never has to lay out many boxes.

const MAX_CHILDREN = 64;
/** Past this many boxes, the branches that were opened first close again. */
const MAX_BOXES = 200;
const BOXES_AT_START = 12;
const OP_SIZE = { width: 168, height: 38 };
const BRANCH_SIZE = { width: 220, height: 48 };

function branch(children, fields) {
  const box = { children, cost: sum(children, (child) => child.cost), ...fields };
  box.opCount = sum(children, (child) => child.opCount);
  for (const child of children) child.parent = box;
  return box;
}

/** Puts a long list of boxes into runs, and those into runs, until few are left. */
function inRuns(boxes, noun, device) {
  let level = boxes.map((box, position) => Object.assign(box, { first: position, last: position }));
  while (level.length > MAX_CHILDREN) {
    const size = Math.min(MAX_CHILDREN, Math.max(MAX_CHILDREN / 2, Math.ceil(Math.sqrt(level.length))));
    const runs = [];
    for (let start = 0; start < level.length; start += size) {
      const children = level.slice(start, start + size);
      const [first, last] = [children[0].first, children.at(-1).last];
      runs.push(branch(children, { title: `${noun} ${first}–${last}`, device, first, last }));
    }
    level = runs;
  }
  return level;
}

function buildTree(subgraph) {
  const boxes = new Map();
  for (const partition of subgraph.partitions) {
    const { device, position, cost } = partition;
    for (const op of partition.ops) boxes.set(op, { op, title: opTitle(op), device, cost: op.cost[device], opCount: 1 });
    const ops = inRuns(partition.ops.map((op) => boxes.get(op)), `${device} steps`, device);
    boxes.set(partition, branch(ops, { partition, title: `${device} partition ${position}`, device, cost }));
  }
  const partitions = inRuns(subgraph.partitions.map((partition) => boxes.get(partition)), "Partitions", null);
  return { root: branch(partitions, {}), boxes };
}

function ancestorsOf(box) {
  const ancestors = [];
  for (let above = box.parent; above.parent; above = above.parent) ancestors.unshift(above);
  return ancestors;
}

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

class GraphView {
  /** `onSelect` is given the op or partition that was clicked. */
  constructor(subgraph, onSelect) {
    Object.assign(this, buildTree(subgraph), { subgraph, onSelect, pane: byId("graph"), open: new Set(), zoom: 1 });
    byId("zoom-in").onclick = () => this.setZoom(this.zoom * 1.25);
    byId("zoom-out").onclick = () => this.setZoom(this.zoom / 1.25);
    byId("zoom-fit").onclick = () =>
      this.setZoom(Math.min(1, this.pane.offsetWidth / this.size.width, this.pane.offsetHeight / this.size.height) * 0.99);
    byId("close-all").onclick = () => {
      this.open.clear();
      this.draw();
    };
    // Small partitions are what usually needs explaining.
    for (const box of this.root.children.toSorted((a, b) => a.children.length - b.children.length))
      if (this.boxCount() + box.children.length - 1 <= BOXES_AT_START) this.open.add(box);
    this.draw();
    this.setZoom(Math.min(1, Math.max(0.6, this.pane.clientWidth / this.size.width)));
    this.pane.scrollTop = 0;
  }

  boxCount() {
    return this.root.children.length + sum([...this.open], (box) => box.children.length - 1);
  }

  close(box) {
    for (const other of this.open) if (other === box || ancestorsOf(other).includes(box)) this.open.delete(other);
  }

  /** Opens `path`, a branch and its ancestors, and closes others to make room. */
  openAll(path) {
    for (const box of path) this.open.add(box);
    for (const box of this.open) if (this.boxCount() > MAX_BOXES && !path.includes(box)) this.close(box);
  }

  /** Brings an op or a partition into view. */
  reveal(item) {
    this.selected = this.boxes.get(item);
    this.openAll(ancestorsOf(this.selected));
    this.draw();
    this.scrollTo(this.selected);
  }

  click(box) {
    if (box.op ?? box.partition) this.onSelect(box.op ?? box.partition);
    if (box.op) {
      this.drawn.get(this.selected)?.classList.remove("selected");
      this.drawn.get((this.selected = box)).classList.add("selected");
      return;
    }
    if (this.open.has(box)) this.close(box);
    else this.openAll([...ancestorsOf(box), box]);
    this.selected = null;
    this.draw();
    this.scrollTo(box);
    this.drawn.get(box).focus({ preventScroll: true });
  }

  scrollTo(box) {
    const [view, place] = [this.pane, this.drawn.get(box)].map((node) => node.getBoundingClientRect());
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
    fill(this.picture, { width: this.size.width * this.zoom, height: this.size.height * this.zoom }, []);
  }

  /** The dagre graph of what is open. Open branches are its clusters, and come before their children. */
  layOut() {
    const graph = new dagre.graphlib.Graph({ compound: true });
    graph.setGraph({ nodesep: 18, edgesep: 12, ranksep: 26, marginx: 14, marginy: 14, ranker: "tight-tree" });
    const ids = new Map();
    const pending = [...this.root.children];
    for (const box of pending) {
      ids.set(box, `n${ids.size}`);
      graph.setNode(ids.get(box), { box, ...(box.op ? OP_SIZE : BRANCH_SIZE) });
      if (box.parent !== this.root) graph.setParent(ids.get(box), ids.get(box.parent));
      if (this.open.has(box)) pending.push(...box.children);
    }
    const shownAs = (op) => {
      let box = this.boxes.get(op);
      while (!ids.has(box)) box = box.parent;
      return ids.get(box);
    };
    for (const op of this.subgraph.ops)
      for (const tensor of op.inputs.filter((input) => input.producer)) {
        const [from, to] = [shownAs(tensor.producer), shownAs(op)];
        if (from === to) continue;
        if (!graph.hasEdge(from, to)) graph.setEdge(from, to, { tensors: new Set() });
        graph.edge(from, to).tensors.add(tensor);
        graph.edge(from, to).crossing ||= tensor.producer.partition !== op.partition;
      }
    dagre.layout(graph);
    return graph;
  }

  drawBox({ box, x, y, width, height }) {
    const isOpen = this.open.has(box);
    const kind = box.op ? "op" : isOpen ? "frame" : "closed";
    const text = (style, offset, content) => svg("text", { class: style, x, y: y + offset, "text-anchor": "middle" }, content);
    const size = box.op ? box.device : counted(box.opCount, "op");
    const lines = isOpen
      ? [svg("text", { class: "note", x: x - width / 2 + 7, y: y - height / 2 + 14 }, `▾ ${box.title}`)]
      : [
          text("title", -3, box.op ? shortened(box.title, 22) : `▸ ${box.title}`),
          text("note", 12, `${size} · ${formatCost(box.cost)}`),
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
      svg("title", {}, box.op ? `${box.title}\n${box.op.label}` : `${isOpen ? "Close" : "Open"} ${box.title}`),
      svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 6 }),
      lines,
    );
    this.drawn.set(box, group);
    return group;
  }

  drawEdge({ points, tensors, crossing }) {
    const label = [...tensors].map((tensor) => `${tensor.name} (${formatBytes(tensor.bytes)})`).join("\n");
    return svg("path", { class: crossing ? "edge crossing" : "edge", d: curveThrough(points) }, svg("title", {}, label));
  }

  draw() {
    const graph = this.layOut();
    const nodes = graph.nodes().map((id) => graph.node(id));
    const { width, height } = nodes.length ? graph.graph() : { width: 1, height: 1 };
    const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, orient: "auto" };
    const arrowSize = { markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8 };
    this.size = { width, height };
    this.drawn = new Map();
    this.picture = svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}` },
      svg("marker", { ...arrow, ...arrowSize }, svg("path", { d: "M0,0L8,4L0,8z" })),
      nodes.filter(({ box }) => this.open.has(box)).map((node) => this.drawBox(node)),
      graph.edges().map((edge) => this.drawEdge(graph.edge(edge))),
      nodes.filter(({ box }) => !this.open.has(box)).map((node) => this.drawBox(node)),
    );
    this.applyZoom();
    replaceContent(this.pane, this.picture);
  }
}
