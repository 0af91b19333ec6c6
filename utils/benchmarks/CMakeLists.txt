find_package(benchmark REQUIRED)
nir_add_programs(benchmarks NIRExecution benchmark::benchmark)
