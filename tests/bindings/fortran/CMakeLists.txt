if(RIFFLE_WITH_FORTRAN AND RIFFLE_BUILD_APPS)
  add_executable(fortran_writer writer.f90)
  target_link_libraries(fortran_writer PRIVATE Riffle::fortran)
  set_target_properties(fortran_writer PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  riffle_pytest(fortran .)
endif()
