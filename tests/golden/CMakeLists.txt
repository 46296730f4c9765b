add_library(riffle_goldens INTERFACE)
target_compile_definitions(riffle_goldens INTERFACE
  "RIFFLE_GOLDEN_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
target_link_libraries(riffle_goldens INTERFACE riffle_model)

riffle_unit_test(golden_test SOURCES golden_test.cc USES riffle_goldens riffle_formats)

riffle_test_program(make_goldens SOURCES make_goldens.cc USES riffle_model_job)
