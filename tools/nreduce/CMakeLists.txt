nir_add_tool(nreduce NIRDriver)
