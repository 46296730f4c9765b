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
    adios2/bp_directory.cc
    common/binary_file.cc common/choices.cc common/conversion.cc common/file_name.cc
    common/kinetic_energy.cc common/input_schema.cc common/rank_files.cc
  USES riffle_formats riffle_team)
target_link_libraries(riffle_import PRIVATE ZLIB::ZLIB)
# A decoded value must not depend on whether the processor fuses multiplies and adds.
target_compile_options(riffle_import PRIVATE -ffp-contract=off -fno-math-errno)

if(RIFFLE_WITH_HDF5 OR RIFFLE_WITH_ADIOS2)
  target_sources(riffle_import PRIVATE
    openpmd/openpmd_energy.cc openpmd/openpmd_input.cc openpmd/openpmd_records.cc
    openpmd/openpmd_species.cc openpmd/riffle_export.cc
    tree/tree_input.cc tree/tree_node.cc tree/tree_particles.cc tree/tree_parts.cc)
endif()

if(RIFFLE_WITH_HDF5)
  target_sources(riffle_import PRIVATE
    h5part/h5part_input.cc h5part/h5part_particles.cc hdf5/hdf5_node.cc)
  target_compile_definitions(riffle_import PRIVATE RIFFLE_IMPORT_HDF5)
  target_link_libraries(riffle_import PRIVATE HDF5::HDF5)
endif()

if(RIFFLE_WITH_ADIOS2)
  # Apart from the rest, because ADIOS2's prefix may hold the headers of another HDF5 or zlib.
  add_library(riffle_adios2 OBJECT adios2/adios2_engine.cc)
  target_link_libraries(riffle_adios2 PRIVATE riffle_formats adios2::c)
  target_sources(riffle_import PRIVATE
    adios2/adios2_node.cc adios2/adios2_tree.cc $<TARGET_OBJECTS:riffle_adios2>)
  target_compile_definitions(riffle_import PRIVATE RIFFLE_IMPORT_ADIOS2)
  target_link_libraries(riffle_import INTERFACE $<LINK_ONLY:adios2::c>)
  # It may need a later libstdc++ than the compiler's, and finds its own when it runs.
  target_link_options(riffle_import INTERFACE LINKER:--allow-shlib-undefined)
endif()
