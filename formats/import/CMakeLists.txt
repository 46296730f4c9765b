# Apart from the rest, so that a program can have a team without HDF5.
riffle_internal_library(riffle_team SOURCES common/team.cc USES riffle_formats)

riffle_internal_library(riffle_import
  SOURCES
    discovery.cc listing.cc open_input.cc recognition.cc signatures.cc
    vpic/vpic_dump.cc vpic/vpic_input.cc
    lammps/lammps_frames.cc lammps/lammps_input.cc lammps/lammps_items.cc lammps/lammps_leftovers.cc
    lammps/lammps_ranks.cc lammps/lammps_rows.cc lammps/lammps_runs.cc lammps/lammps_steps.cc
    lammps/lammps_words.cc lammps/line_reader.cc
    npy/npy_array.cc npy/npy_input.cc npy/python_literal.cc
    raw/headerless_input.cc
    common/binary_file.cc common/choices.cc common/conversion.cc common/file_name.cc
    common/kinetic_energy.cc common/input_schema.cc common/rank_files.cc
  USES riffle_formats riffle_team)
target_link_libraries(riffle_import PRIVATE ZLIB::ZLIB)
# A decoded value must not depend on whether the processor fuses multiplies and adds.
target_compile_options(riffle_import PRIVATE -ffp-contract=off -fno-math-errno)

if(RIFFLE_WITH_HDF5)
  target_sources(riffle_import PRIVATE
    openpmd/openpmd_energy.cc openpmd/openpmd_input.cc openpmd/openpmd_records.cc
    openpmd/openpmd_species.cc openpmd/riffle_export.cc
    h5part/h5part_input.cc h5part/h5part_particles.cc
    hdf5/hdf5_input.cc hdf5/hdf5_node.cc hdf5/hdf5_particles.cc hdf5/hdf5_parts.cc)
  target_compile_definitions(riffle_import PRIVATE RIFFLE_IMPORT_HDF5)
  target_link_libraries(riffle_import PRIVATE HDF5::HDF5)
endif()
