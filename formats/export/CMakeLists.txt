riffle_internal_library(riffle_export
  SOURCES
    openpmd/column_units.cc openpmd/file_pattern.cc openpmd/openpmd_export.cc openpmd/si_unit.cc
    openpmd/species_plan.cc
    csv_writer.cc npy_writer.cc output_stream.cc staged_file.cc step_sorter.cc table_writer.cc
  USES riffle_formats riffle_index)
if(RIFFLE_WITH_HDF5)
  target_sources(riffle_export PRIVATE
    openpmd/openpmd_writer.cc h5part_writer.cc hdf5_output.cc step_writer.cc)
  target_compile_definitions(riffle_export PRIVATE RIFFLE_EXPORT_HDF5)
  target_link_libraries(riffle_export PRIVATE HDF5::HDF5)
endif()
