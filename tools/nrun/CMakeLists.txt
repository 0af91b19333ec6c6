nir_add_tool(nrun NIRToolSupport NIRExecution)
