riffle_internal_library(riffle_report
  SOURCES cost_figures.cc history.cc key_figures.cc report.cc spectrum.cc
  USES Riffle::read riffle_export riffle_plot riffle_terminal)
# The time of a report goes into its queries, so this code gains nothing from a slower build.
target_compile_options(riffle_report PRIVATE -Og)
