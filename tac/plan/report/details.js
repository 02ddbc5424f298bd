// What is known of the op or partition that is selected.

function opDetails(op) {
  const size = html("span", { class: "muted" }, ` ${formatBytes(sum(op.outputs, (tensor) => tensor.bytes))}`);
  return [
    html("p", {}, html("b", {}, opTitle(op)), " ", html("bdi", {}, op.label), size),
    ...deviceNames.map((device) => {
      const price = op.cost[device] === undefined ? "" : `${formatCost(op.cost[device])}: `;
      return html("p", {}, chip(device), ` ${price}`, html("bdi", {}, standing(op, device)));
    }),
  ];
}

function partitionDetails(partition) {
  const title = `Partition ${partition.position}, ${counted(partition.ops.length, "op")}`;
  return html("p", {}, chip(partition.device), " ", html("b", {}, title), `: ${describePartition(partition)}`);
}

function showDetails(item) {
  const hint = "Click a partition to open it, or an op to see why it runs there. Bold edges join partitions.";
  if (!item) replaceContent(byId("details"), html("p", { class: "muted" }, hint));
  else replaceContent(byId("details"), item.ops ? partitionDetails(item) : opDetails(item));
}
