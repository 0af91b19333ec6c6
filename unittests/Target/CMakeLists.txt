nir_add_unittest(Target NIRExecution)
