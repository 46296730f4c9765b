riffle_internal_library(riffle_lists
  SOURCES field_list.cc id_list.cc list_file.cc query_batch.cc row_reader.cc
  USES riffle_export)
target_include_directories(riffle_lists SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}")
