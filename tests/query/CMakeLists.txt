add_library(riffle_query_fixture STATIC test_dataset.cc test_query.cc)
target_link_libraries(riffle_query_fixture PUBLIC riffle_query Riffle::read)
target_compile_options(riffle_query_fixture PRIVATE -O1)

riffle_unit_test(query_test
  SOURCES damage_test.cc dataset_test.cc descriptor_test.cc rows_test.cc where_test.cc
  USES riffle_query_fixture)

riffle_unit_test(analysis_test
  SOURCES aggregate_test.cc maintenance_test.cc track_test.cc verify_test.cc
  USES riffle_query_fixture)
