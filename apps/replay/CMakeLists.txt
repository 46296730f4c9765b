riffle_internal_library(riffle_synthetic SOURCES synthetic.cc USES riffle_formats)
# Without errno, a square root is one instruction. Without contraction, a seed gives the same
# particles whether or not the processor fuses multiplies and adds.
target_compile_options(riffle_synthetic PRIVATE -fno-math-errno -ffp-contract=off)

add_executable(riffle-replay
  arguments.cc dataset_input.cc dataset_paths.cc defined_fields.cc launcher_terminal.cc main.cc
  mpi_team.cc progress_log.cc replayer.cc stored_fields.cc synthetic_input.cc writer_defaults.cc)
target_link_libraries(riffle-replay
  PRIVATE Riffle::read Riffle::write MPI::MPI_C riffle_import riffle_query riffle_synthetic
    riffle_terminal)
set_source_files_properties(arguments.cc PROPERTIES COMPILE_OPTIONS -O0)
riffle_reuse_headers(riffle-replay riffle_headers)
