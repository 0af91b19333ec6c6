nir_add_programs(fuzz NIRExecution -fsanitize=fuzzer)
