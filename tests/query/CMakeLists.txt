add_library(riffle_query_fixture STATIC test_dataset.cc test_query.cc)
target_link_libraries(riffle_query_fixture PUBLIC riffle_query Riffle::read)
target_compile_options(riffle_query_fixture PRIVATE -O1)

riffle_unit_test(query_test
  SOURCES api/arrow_test.cc dataset/dataset_test.cc dataset/descriptor_test.cc
    rows/merge_test.cc rows/rows_test.cc scan/planner_test.cc scan/reading_test.cc step/damage_test.cc
  USES riffle_query_fixture LABELS threads)

riffle_unit_test(analysis_test
  SOURCES aggregate/aggregate_test.cc aggregate/weights_test.cc
    maintenance/maintenance_test.cc maintenance/verify_test.cc
    track/track_test.cc
  USES riffle_query_fixture LABELS threads)

riffle_unit_test(expression_test
  SOURCES aggregate/large_answers_test.cc arithmetic/arithmetic_test.cc
    expression/expression_test.cc expression/where_test.cc ids/ever_test.cc
  USES riffle_query_fixture riffle_model LABELS threads)
