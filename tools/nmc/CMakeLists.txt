nir_add_tool(nmc NIRDriver)
