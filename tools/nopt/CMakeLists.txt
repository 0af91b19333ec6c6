nir_add_tool(nopt NIRDriver NIRExecution)
