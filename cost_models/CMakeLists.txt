target_sources(tac PRIVATE
  CountsModel.cpp
  LatencyModel.cpp
  OpWork.cpp
  RooflineModel.cpp
)
