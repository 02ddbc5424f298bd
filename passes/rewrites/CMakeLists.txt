target_sources(tac PRIVATE
  Catalog.cpp
  GraphCatalog.cpp
  GraphRewriter.cpp
  Legalizer.cpp
)
