riffle_internal_library(riffle_index
  SOURCES arena.cc pair_sort.cc pointer_run_builder.cc record_run_builder.cc record_storage.cc
    row_sort.cc run_reader.cc tile.cc workers.cc zone_scanner.cc
  USES riffle_formats Threads::Threads)
