nir_add_tool(nmc NIRTarget)
