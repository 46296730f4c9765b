# The stand-in is built as VPIC's two branches are: without and with IDs and annotations.
set(CMAKE_UNITY_BUILD OFF) # a deck is compiled apart from VPIC, whose names it may redefine
if(RIFFLE_WITH_MPI)
  foreach(program vpic_plain vpic_ids)
    add_executable(${program} deck.cc stand_in.cc)
    target_include_directories(${program} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_compile_options(${program} PRIVATE -Og -pedantic)
    target_link_libraries(${program} PRIVATE Riffle::write)
    set_target_properties(${program} PROPERTIES CXX_STANDARD 11
      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  endforeach()
  target_compile_definitions(vpic_ids PRIVATE VPIC_GLOBAL_PARTICLE_ID VPIC_PARTICLE_ANNOTATION=double)
endif()
riffle_pytest(vpic NEEDS vpic_plain vpic_ids riffle_cli riffle-replay)
