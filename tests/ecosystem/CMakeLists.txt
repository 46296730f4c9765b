# These need packages that Debian lacks. Here they skip; scripts/test-conda.sh runs them.
riffle_pytest(ecosystem NEEDS riffle_python_is_loadable riffle-replay
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
  RIFFLE_TEST_HDF5=$<BOOL:${RIFFLE_WITH_HDF5}> RIFFLE_TEST_ADIOS2=$<BOOL:${RIFFLE_WITH_ADIOS2}>)
