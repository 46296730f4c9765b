# Only the interpreter that the module was built for can load it.
if(TARGET riffle_python)
  get_target_property(interpreter riffle_python RIFFLE_INTERPRETER)
  if(interpreter STREQUAL RIFFLE_TEST_PYTHON)
    add_custom_target(riffle_python_is_loadable)
  else()
    message(WARNING "The Python package's tests are skipped: ${interpreter} is not RIFFLE_TEST_PYTHON")
  endif()
endif()
riffle_pytest(python NEEDS riffle_python_is_loadable riffle-replay
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python" RIFFLE_TEST_HDF5=$<BOOL:${RIFFLE_WITH_HDF5}>)
