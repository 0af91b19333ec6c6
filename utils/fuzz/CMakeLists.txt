nir_add_programs(fuzz -fsanitize=fuzzer)
