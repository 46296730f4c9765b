riffle_pytest(examples NEEDS riffle-replay ENVIRONMENT "RIFFLE_TEST_MPICC=${MPI_C_COMPILER}")
if(NOT BUILD_SHARED_LIBS)
  set_tests_properties(examples_readme PROPERTIES DISABLED ON)
endif()
