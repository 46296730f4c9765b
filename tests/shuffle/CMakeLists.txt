if(NOT RIFFLE_WITH_MPI)
  return()
endif()

riffle_test_program(shuffle_test
  SOURCES contract_test.cc property_test.cc scale_test.cc several_writers_test.cc
  USES riffle_model_mpi_test riffle_formats)
riffle_mpi_test(shuffle_properties 4 shuffle_test --gtest_filter=Placed.*)
riffle_mpi_test(shuffle_several_writers 3 shuffle_test --gtest_filter=Served.*:Pointers.*)
set_property(TEST shuffle_several_writers APPEND PROPERTY ENVIRONMENT RIFFLE_TEST_MPI_THREADS=1)
riffle_mpi_test(shuffle_contract 3 shuffle_test --gtest_filter=Contract.*)
riffle_mpi_test(shuffle_rounds_and_steps 8 shuffle_test --gtest_filter=Rounds.*:Steps.*)
riffle_mpi_test(shuffle_routes 32 shuffle_test --gtest_filter=Routes.*)

# Runs only with `ctest -C large -L large`.
add_test(NAME shuffle_large CONFIGURATIONS large COMMAND ${MPIEXEC_EXECUTABLE}
  ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:shuffle_test> --gtest_filter=Large.*)
set_tests_properties(shuffle_large PROPERTIES LABELS large TIMEOUT 3600
  ENVIRONMENT "${RIFFLE_MPI_TEST_ENVIRONMENT}")
