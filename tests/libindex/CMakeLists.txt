riffle_unit_test(index_test SOURCES pair_sort_test.cc zone_scanner_test.cc id_entries_test.cc
  workers_test.cc
  USES riffle_index LABELS threads)
