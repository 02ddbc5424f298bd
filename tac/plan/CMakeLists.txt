target_sources(tac PRIVATE
  PlanFile.cpp
  Summary.cpp
)
