if(NOT TARGET riffle_python OR NOT TARGET riffle-replay)
  return()
endif()

# Only the interpreter that the module was built for can load it.
get_target_property(interpreter riffle_python RIFFLE_INTERPRETER)
if(NOT interpreter STREQUAL RIFFLE_TEST_PYTHON)
  message(WARNING "The Python package's tests are skipped: ${interpreter} is not RIFFLE_TEST_PYTHON")
  set(RIFFLE_TEST_PYTHON RIFFLE_TEST_PYTHON-NOTFOUND)
endif()
riffle_pytest(python . ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
