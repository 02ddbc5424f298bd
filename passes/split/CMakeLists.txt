target_sources(tac PRIVATE
  Composites.cpp
  Manifest.cpp
  Pieces.cpp
  SplitFolder.cpp
  SplitModel.cpp
)
