riffle_internal_library(riffle_foreign
  SOURCES binary_file.cc choices.cc discovery.cc file_name.cc headerless_input.cc input.cc
    lammps_frames.cc lammps_input.cc lammps_items.cc lammps_ranks.cc lammps_rows.cc lammps_runs.cc
    lammps_steps.cc lammps_words.cc layout.cc line_reader.cc listing.cc npy_array.cc npy_input.cc
    python_literal.cc rank_files.cc recognition.cc signatures.cc step_range.cc team.cc vpic_dump.cc
    vpic_input.cc
    lammps_leftovers.cc conversion.cc kinetic_energy.cc
  USES riffle_formats)
target_link_libraries(riffle_foreign PRIVATE ZLIB::ZLIB)
# A decoded value must not depend on whether the processor fuses multiplies and adds.
target_compile_options(riffle_foreign PRIVATE -ffp-contract=off -fno-math-errno)

if(RIFFLE_WITH_HDF5)
  target_sources(riffle_foreign PRIVATE
    h5part_input.cc h5part_particles.cc hdf5_input.cc hdf5_node.cc hdf5_particles.cc hdf5_parts.cc
    openpmd_energy.cc openpmd_input.cc openpmd_records.cc openpmd_species.cc)
  target_compile_definitions(riffle_foreign PRIVATE RIFFLE_FOREIGN_HDF5)
  target_link_libraries(riffle_foreign PRIVATE HDF5::HDF5)
endif()

add_subdirectory(export)
