target_sources(tac PRIVATE
  Blockers.cpp
  Explanation.cpp
  NodeData.cpp
  PlanFile.cpp
  Report.cpp
  Summary.cpp
  Thresholds.cpp
  WhatIf.cpp
)
add_subdirectory(report)
