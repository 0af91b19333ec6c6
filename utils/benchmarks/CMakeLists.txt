find_package(benchmark REQUIRED)
nir_add_programs(benchmarks benchmark::benchmark)
