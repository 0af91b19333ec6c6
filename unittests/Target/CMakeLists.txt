nir_add_unittest(Target NIRTarget)
