cmake_minimum_required(VERSION 3.25)
project(OwnPass LANGUAGES C CXX)

find_package(NIRKit REQUIRED)

add_executable(own-pass main.cpp RelaxPrecision.cpp)
target_link_libraries(own-pass PRIVATE NIRKit::Driver)
