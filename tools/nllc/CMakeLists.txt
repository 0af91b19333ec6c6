nir_add_tool(nllc NIRDriver)
