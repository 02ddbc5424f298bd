target_sources(tac PRIVATE
  Baselines.cpp
  Clustering.cpp
  CutPoints.cpp
  Graph.cpp
  Problem.cpp
  Solver.cpp
)
