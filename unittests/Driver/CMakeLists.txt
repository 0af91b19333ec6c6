nir_add_unittest(Driver NIRReports)
