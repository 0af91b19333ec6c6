find_package(PNG REQUIRED)

nir_add_library(Execution NIRIR NIRTarget PNG::PNG nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
