// The graph's shape. Ops and partitions form a tree of boxes, and dagre lays out the children of each open one by
// themselves, so that it never has many at once.

const MAX_CHILDREN = 48;
const OP_SIZE = { width: 200, height: 38 };
const CLOSED_SIZE = { width: 220, height: 48 };
const TITLE_ROOM = 16;

function branch(children, fields) {
  const box = { children, edges: new Map(), cost: sum(children, (child) => child.cost), ...fields };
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

/** The boxes from the root down to this one. */
function pathTo(box) {
  const path = [];
  for (let above = box; above; above = above.parent) path.unshift(above);
  return path;
}

/** Adds the tensor to an edge in the innermost box that holds both ops. */
function connect(producer, reader, tensor) {
  const [above, below] = [pathTo(producer), pathTo(reader)];
  const depth = above.findIndex((box, level) => box !== below[level]);
  const [from, to] = [above[depth], below[depth]];
  const { edges } = from.parent;
  const key = `${from.first} ${to.first}`;
  if (!edges.has(key)) edges.set(key, { from, to, tensors: new Set() });
  edges.get(key).tensors.add(tensor);
}

function buildTree(subgraph) {
  const boxes = new Map();
  for (const partition of subgraph.partitions) {
    const { device, position, cost } = partition;
    for (const op of partition.ops)
      boxes.set(op, { op, title: opTitle(op), device, cost: op.cost[device], opCount: 1 });
    const ops = inRuns(partition.ops.map((op) => boxes.get(op)), `${device} steps`, device);
    boxes.set(partition, branch(ops, { partition, title: `${device} partition ${position}`, device, cost }));
  }
  const partitions = inRuns(subgraph.partitions.map((partition) => boxes.get(partition)), "Partitions", null);
  const root = branch(partitions, {});
  for (const op of subgraph.ops)
    for (const tensor of op.inputs) if (tensor.producer) connect(boxes.get(tensor.producer), boxes.get(op), tensor);
  return { root, boxes };
}

function setOpen(box, isOpen) {
  if (box.isOpen === isOpen) return;
  box.isOpen = isOpen;
  for (const above of pathTo(box.parent)) above.layout = null;
}

const sizeOf = (box) => (box.op ? OP_SIZE : box.isOpen ? layOut(box).size : CLOSED_SIZE);

/** The size of an open box, and the places of its children and edges from its top left corner. */
function layOut(box) {
  if (box.layout) return box.layout;
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ nodesep: 18, edgesep: 10, ranksep: 24, marginx: 14, marginy: 12, ranker: "tight-tree" });
  for (const child of box.children) graph.setNode(child.first, { child, ...sizeOf(child) });
  for (const edge of box.edges.values()) graph.setEdge(edge.from.first, edge.to.first, { ...edge });
  dagre.layout(graph);
  const { width, height } = box.children.length ? graph.graph() : { width: 1, height: 1 };
  box.layout = {
    size: { width, height: height + (box.parent ? TITLE_ROOM : 0) },
    nodes: graph.nodes().map((id) => graph.node(id)),
    edges: graph.edges().map((id) => graph.edge(id)),
  };
  return box.layout;
}
