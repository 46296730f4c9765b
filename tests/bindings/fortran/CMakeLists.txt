if(RIFFLE_WITH_FORTRAN)
  add_executable(fortran_writer writer.f90)
  target_link_libraries(fortran_writer PRIVATE Riffle::fortran)
  set_target_properties(fortran_writer PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
endif()
riffle_pytest(fortran NEEDS fortran_writer riffle_cli)
