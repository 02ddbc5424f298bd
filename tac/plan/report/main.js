// Puts the views together.

function showSubgraph(subgraph) {
  const graph = new GraphView(subgraph, showDetails);
  const select = (item) => {
    graph.reveal(item);
    showDetails(item);
    byId("graph-section").scrollIntoView({ block: "nearest" });
  };
  const table = new OpTable(subgraph, select);
  showHeadline(subgraph);
  showBaselines(subgraph);
  showDearestTypes(subgraph);
  showRewrites(subgraph);
  showTimeline(subgraph, select);
  showBlockers(subgraph, (ops) => {
    table.showOnly(ops);
    select(ops[0]);
  });
  showDetails(null);
}

function showPage() {
  document.title = `${extras.model}: tac report`;
  byId("model").textContent = extras.model;
  byId("profile").textContent = `Planned for ${plan.profile} on ${deviceNames.join(", ")}. Every time is a prediction.`;
  const notes = [
    ...plan.assumptions,
    ...plan.devices.map(({ name, basis }) => `${name} prices: ${basis}`),
    `Written by tac ${extras.version}`,
  ];
  replaceContent(byId("basis"), notes.map((note) => html("p", {}, note)));

  const choice = byId("subgraph");
  const describe = ({ index, name, ops }) => `${index}: ${shortened(name, 60)} (${counted(ops.length, "op")})`;
  replaceContent(choice, plan.subgraphs.map((subgraph) => html("option", {}, describe(subgraph))));
  byId("subgraph-choice").hidden = plan.subgraphs.length < 2;
  choice.selectedIndex = Math.max(0, plan.subgraphs.findIndex((subgraph) => subgraph.entry));
  choice.onchange = () => showSubgraph(plan.subgraphs[choice.selectedIndex]);
  if (plan.subgraphs.length) choice.onchange();
  else replaceContent(document.querySelector("main"), html("section", {}, "The model has no subgraphs."));
}

showPage();
