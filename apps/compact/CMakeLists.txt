riffle_internal_library(riffle_compaction
  SOURCES compaction.cc exact_cuts.cc owned_records.cc ../replay/mpi_team.cc
  USES riffle_query riffle_shuffle riffle_team)

add_executable(riffle-compact arguments.cc main.cc step_log.cc ../replay/launcher_terminal.cc)
target_link_libraries(riffle-compact PRIVATE riffle_compaction riffle_terminal)
set_source_files_properties(arguments.cc PROPERTIES COMPILE_OPTIONS -O0)
