nir_add_tool(nreduce NIRToolSupport)
