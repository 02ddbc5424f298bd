target_sources(tac PRIVATE
  Baselines.cpp
  Bounds.cpp
  Clustering.cpp
  CutPoints.cpp
  Frontier.cpp
  Graph.cpp
  NarrowOrder.cpp
  Problem.cpp
  Relaxation.cpp
  Search.cpp
  Solver.cpp
  Spine.cpp
  Starts.cpp
  State.cpp
  Walk.cpp
)
