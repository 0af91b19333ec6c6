nir_add_unittest(Linking NIRLinking)
