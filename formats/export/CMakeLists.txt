riffle_internal_library(riffle_export
  SOURCES csv_writer.cc npy_writer.cc output_stream.cc staged_file.cc table_writer.cc utf8.cc
  USES riffle_formats riffle_index)
target_include_directories(riffle_export SYSTEM PUBLIC "${RAPIDJSON_INCLUDE_DIR}")
if(RIFFLE_WITH_HDF5)
  target_sources(riffle_export PRIVATE h5part_writer.cc)
  target_compile_definitions(riffle_export PRIVATE RIFFLE_EXPORT_H5PART)
  target_link_libraries(riffle_export PRIVATE HDF5::HDF5)
endif()
