cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES C CXX)

find_package(NIRKit REQUIRED)
find_package(Threads REQUIRED)

add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PRIVATE NIRKit::Driver NIRKit::nirkit)

add_executable(host host.c)
target_link_libraries(host PRIVATE plugin NIRKit::nirkit Threads::Threads)
