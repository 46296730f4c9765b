riffle_unit_test(synthetic_test SOURCES synthetic_test.cc USES riffle_synthetic)
riffle_pytest(replay NEEDS riffle-replay ENVIRONMENT RIFFLE_TEST_HDF5=$<BOOL:${RIFFLE_WITH_HDF5}>
  RIFFLE_TEST_ADIOS2=$<BOOL:${RIFFLE_WITH_ADIOS2}>)
