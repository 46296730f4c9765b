riffle_unit_test(partition_test SOURCES cut_test.cc route_test.cc summary_test.cc
  USES riffle_partition)

# The model of a whole job is the one that simulates 131,072 ranks.
set(model "${PROJECT_SOURCE_DIR}/bench/scale/partition_model.cc")
set_source_files_properties("${model}" PROPERTIES COMPILE_OPTIONS -O2)
riffle_unit_test(balancer_test SOURCES balancer_test.cc "${model}"
  USES riffle_partition riffle_synthetic)
