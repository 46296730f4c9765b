# The brute-force model that the end-to-end tests share. It sees Riffle only through the C API.
riffle_internal_library(riffle_model
  SOURCES analyses.cc calls.cc formulas.cc questions.cc records.cc scratch.cc
  USES riffle_read)
target_compile_options(riffle_model PRIVATE -O1 -ffp-contract=off)

if(RIFFLE_WITH_MPI)
  riffle_internal_library(riffle_model_job SOURCES job.cc USES riffle_model riffle_write)
  riffle_internal_library(riffle_model_mpi_main SOURCES mpi_main.cc USES riffle_model_job GTest::gtest)
  target_compile_options(riffle_model_job PRIVATE -Og)
  target_compile_options(riffle_model_mpi_main PRIVATE -Og)
endif()
