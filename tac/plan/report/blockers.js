// The ranked blockers.

const OBSTACLES_SHOWN = 3;

function obstacleLine(subgraph, obstacle, onSelect) {
  const ops = obstacle.ops.map((op) => subgraph.ops[op]);
  return html(
    "p",
    {},
    obstacle.byUser ? html("b", {}, "Your constraint") : chip(deviceNames[obstacle.device]),
    " ",
    html("bdi", {}, obstacle.reason),
    " ",
    ops.length ? link(`Show ${counted(ops.length, "op")}`, () => onSelect(ops)) : null,
  );
}

function blockerCard(subgraph, blocker, rank, onSelect) {
  const lines = blocker.obstacles.map((obstacle) => obstacleLine(subgraph, obstacle, onSelect));
  const rest = lines.slice(OBSTACLES_SHOWN);
  const share = ((100 * blocker.saving) / subgraph.cost).toFixed(1);
  const together = lines.length > 1 ? `these ${lines.length} together; ` : "";
  return html(
    "div",
    { class: "blocker" },
    html(
      "div",
      { class: "heading" },
      html("b", {}, `${rank + 1}. Saves ${formatCost(blocker.saving)} (${share}%)`),
      html("span", { class: "muted" }, `${together}leaves ${counted(blocker.partitions, "partition")}`),
    ),
    html("div", { class: "lane" }, html("div", { class: "bar ours", style: `width: ${share}%` })),
    lines.slice(0, OBSTACLES_SHOWN),
    rest.length ? html("details", {}, html("summary", {}, `${rest.length} more`), rest) : null,
  );
}

function showBlockers(subgraph, onSelect) {
  const note = (text) => html("p", { class: "muted" }, text);
  const untried = `${counted(subgraph.untried, "smaller obstacle")} not tried alone, to bound the work.`;
  replaceContent(
    byId("blockers"),
    subgraph.blockers.map((blocker, rank) => blockerCard(subgraph, blocker, rank, onSelect)),
    subgraph.blockers.length ? null : note("None: removing refusals and constraints would save no predicted time."),
    subgraph.untried ? note(untried) : null,
  );
}
