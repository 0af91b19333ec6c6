cmake_minimum_required(VERSION 3.25)
project(Embedding LANGUAGES C)

find_package(NIRKit REQUIRED)

add_executable(report report.c)
target_link_libraries(report PRIVATE NIRKit::nirkit)
