target_sources(tac PRIVATE
  Raise.cpp
)
