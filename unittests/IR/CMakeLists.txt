nir_add_unittest(IR NIRIR)
