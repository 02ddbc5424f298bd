target_sources(tac PRIVATE
  Composites.cpp
  Crossing.cpp
  Manifest.cpp
  Pieces.cpp
  SplitFolder.cpp
  SplitModel.cpp
)
