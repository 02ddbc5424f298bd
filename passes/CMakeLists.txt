target_sources(tac PRIVATE
  Constraints.cpp
  MlirText.cpp
  Model.cpp
  Partitioner.cpp
  Target.cpp
  planning/ApplyPlan.cpp
  planning/Assumptions.cpp
  planning/Dependencies.cpp
  planning/OpPricer.cpp
  planning/OpRules.cpp
  planning/PlanFunction.cpp
  planning/PlanModule.cpp
  planning/PriceFunction.cpp
)
add_subdirectory(rewrites)
add_subdirectory(transforms)
