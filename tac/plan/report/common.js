// The data, and the pieces that every view uses. Text from the model reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);
const plan = JSON.parse(byId("plan").textContent);
const extras = JSON.parse(byId("extras").textContent);
const deviceNames = plan.devices.map((device) => device.name);
const HOST = "CPU";
const DEVICE_COLOURS = 6;

/** Sets attributes, or listeners for keys such as `onclick`, and appends the children that are not null. */
function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node[key] = value;
    else node.setAttribute(key, value);
  }
  for (const child of children.flat()) if (child !== null) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function replaceContent(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (part, whole) => `${whole > 0 ? (100 * part) / whole : 0}%`;
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

function formatCost(cost) {
  if (plan.unit !== "us") return `${Number(cost.toPrecision(4))} ${plan.unit}`;
  if (cost >= 1e6) return `${(cost / 1e6).toFixed(2)} s`;
  return cost >= 1e3 ? `${(cost / 1e3).toFixed(2)} ms` : `${cost.toFixed(1)} µs`;
}

function formatBytes(bytes) {
  if (bytes >= 2 ** 20) return `${(bytes / 2 ** 20).toFixed(1)} MiB`;
  return bytes >= 2 ** 10 ? `${(bytes / 2 ** 10).toFixed(1)} KiB` : `${bytes} B`;
}

function deviceClass(name) {
  if (name === HOST) return "host";
  return `d${deviceNames.filter((other) => other !== HOST).indexOf(name) % DEVICE_COLOURS}`;
}
const chip = (name) => html("span", { class: `chip ${deviceClass(name)}` }, name);
const link = (text, onclick) => html("button", { class: "link", onclick }, text);
const opTitle = (op) => (op.index === undefined ? `${op.type} (new)` : `${op.type} #${op.index}`);

/** Why an op is or is not on a device. */
function standing(op, device) {
  const rewrite = op.rewrite?.[device] ? `, with the rewrite ${op.rewrite[device]}` : "";
  if (device === op.device) return `chosen${rewrite}`;
  if (op.unsupported?.[device]) return op.unsupported[device];
  if (op.cost[device] >= op.cost[op.device]) return `supported${rewrite}, but no faster`;
  return `faster by itself${rewrite}, but launch, transfers or limits outweigh that`;
}

// Joins the plan file with the extras, and turns positions into references.
plan.subgraphs.forEach((subgraph, index) => {
  Object.assign(subgraph, extras.subgraphs[index]);
  subgraph.partitions.forEach((partition, position) => {
    const upload = subgraph.uploads[position];
    const ops = partition.ops.map((op) => subgraph.ops[op]);
    Object.assign(partition, { position, ops, upload, download: Math.max(partition.transfer - upload, 0) });
    for (const op of ops) Object.assign(op, { partition, device: partition.device });
  });
  for (const tensor of subgraph.tensors) tensor.readers = [];
  subgraph.ops.forEach((op, position) => {
    op.position = position;
    op.inputs = op.inputs.map((tensor) => subgraph.tensors[tensor]);
    op.outputs = op.outputs.map((tensor) => subgraph.tensors[tensor]);
    op.label = op.outputs.map((tensor) => tensor.name).filter(Boolean).join(", ");
    for (const tensor of op.inputs) tensor.readers.push(op);
    for (const tensor of op.outputs) tensor.producer = op;
  });
});
