nir_add_tool(nrun NIRDriver NIRExecution)
