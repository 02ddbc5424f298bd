cmake_minimum_required(VERSION 3.25)
project(toy-npu LANGUAGES CXX)

find_package(tac REQUIRED)

add_library(toy-npu MODULE ToyNpu.cpp)
target_link_libraries(toy-npu PRIVATE tac::tac)
