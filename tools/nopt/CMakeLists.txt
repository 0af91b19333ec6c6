nir_add_tool(nopt NIRToolSupport NIRExecution)
