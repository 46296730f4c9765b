riffle_internal_library(riffle_scale_model SOURCES partition_model.cc
  USES riffle_partition riffle_synthetic)

add_executable(riffle-scale-partitioner partitioner_main.cc)
target_link_libraries(riffle-scale-partitioner PRIVATE riffle_scale_model riffle_shuffle)

find_path(SMPI_INCLUDE_DIR smpi/smpi.h)
find_library(SIMGRID_LIBRARY simgrid)
if(NOT SMPI_INCLUDE_DIR OR NOT SIMGRID_LIBRARY)
  message(STATUS "SimGrid was not found: the simulated cluster is not built")
  return()
endif()

# The writer's own sources, compiled against SMPI's mpi.h.
get_target_property(writer_sources riffle_shuffle SOURCES)
list(TRANSFORM writer_sources PREPEND "${PROJECT_SOURCE_DIR}/shuffle/")
riffle_internal_library(riffle_shuffle_smpi SOURCES ${writer_sources}
  USES riffle_index riffle_partition "${SIMGRID_LIBRARY}")
target_include_directories(riffle_shuffle_smpi SYSTEM PUBLIC "${SMPI_INCLUDE_DIR}/smpi")
set_target_properties(riffle_shuffle_smpi PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# smpirun loads this and calls its main once for each rank. Symbolic binding gives its operator new
# and MPI_Isend to the writer alone, and not to the simulator.
add_library(riffle-scale-cluster MODULE
  cluster_main.cc meters.cc modelled_disk.cc polls.cc table_trial.cc write_trial.cc)
target_link_libraries(riffle-scale-cluster PRIVATE riffle_scale_model riffle_shuffle_smpi)
target_link_options(riffle-scale-cluster PRIVATE LINKER:-Bsymbolic LINKER:-z,defs)
set_target_properties(riffle-scale-cluster PROPERTIES PREFIX "")
