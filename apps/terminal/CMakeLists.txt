riffle_internal_library(riffle_terminal
  SOURCES command_line.cc progress_bar.cc quantities.cc
  USES riffle_formats CLI11::CLI11)
# Parsing arguments takes no time, and optimising CLI11 takes the compiler a lot.
set_source_files_properties(command_line.cc PROPERTIES COMPILE_OPTIONS -O0)
