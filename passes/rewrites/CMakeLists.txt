target_sources(tac PRIVATE
  Broadcasts.cpp
  Catalog.cpp
  Decompositions.cpp
  DeviceTransform.cpp
  Gathers.cpp
  Layers.cpp
  ShapeOps.cpp
  Slices.cpp
  Substitution.cpp
  GraphCatalog.cpp
  GraphRewriter.cpp
  Legalizer.cpp
)
