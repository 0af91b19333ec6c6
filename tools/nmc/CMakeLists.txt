nir_add_tool(nmc NIRToolSupport)
