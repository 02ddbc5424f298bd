target_sources(tac PRIVATE Files.cpp Json.cpp Text.cpp TextProto.cpp)
