add_subdirectory(lists)
add_subdirectory(plot)
add_subdirectory(report)

add_executable(riffle_cli
  command_line.cc console.cc dataset_commands.cc hist_command.cc histogram_axes.cc histogram_bars.cc
  histogram_pictures.cc histogram_rows.cc histogram_table.cc info_command.cc json_output.cc main.cc
  openpmd_output.cc query_command.cc question.cc rank_commands.cc resources.cc stats_command.cc
  track_command.cc)
set_target_properties(riffle_cli PROPERTIES OUTPUT_NAME riffle)
# Rows never pass through this code one at a time, so it gains nothing from a slower build.
target_compile_options(riffle_cli PRIVATE -O1)
set_source_files_properties(command_line.cc PROPERTIES COMPILE_OPTIONS -O0)
riffle_reuse_headers(riffle_cli riffle_headers)
target_link_libraries(riffle_cli PRIVATE
  Riffle::read riffle_export riffle_lists riffle_plot riffle_report riffle_terminal
  nlohmann_json::nlohmann_json)
