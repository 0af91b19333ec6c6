nir_add_tool(nllc NIRToolSupport)
