target_sources(tac PRIVATE
  AlternativeSubgraph.cpp
  Costs.cpp
  DeviceTransformPass.cpp
  Filter.cpp
  FloatView.cpp
  FoldConstants.cpp
  PickSubgraphs.cpp
  Raise.cpp
  TacPass.cpp
  TargetAnnotation.cpp
)
