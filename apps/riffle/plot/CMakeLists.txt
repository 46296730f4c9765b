riffle_internal_library(riffle_plot
  SOURCES axis.cc chart.cc colour_scale.cc markup.cc picture.cc raster.cc text_map.cc
  USES riffle_export riffle_terminal)
# The time of a picture goes into its query, so this code gains nothing from a slower build.
target_compile_options(riffle_plot PRIVATE -O1)
