riffle_internal_library(riffle_lists
  SOURCES id_list.cc line_reader.cc query_batch.cc row_reader.cc unicode.cc
  USES riffle_formats)
target_include_directories(riffle_lists SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}")
