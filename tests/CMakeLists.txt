find_package(GTest REQUIRED)

set(RIFFLE_SAMPLE_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
  "Real simulation output; the tests that need it skip without it")

file(STRINGS "${PROJECT_SOURCE_DIR}/scripts/local-mpi.env" RIFFLE_MPI_TEST_ENVIRONMENT REGEX "^[A-Z]")

# Builds just what `ctest -L unit` runs.
add_custom_target(unit_tests)

# riffle_test_program(name SOURCES ... USES ...): a GoogleTest program. Test code is barely
# optimised, which halves the time to build it.
function(riffle_test_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE -Og)
  target_link_libraries(${name} PRIVATE ${ARG_USES} GTest::gtest)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
endfunction()

# riffle_unit_test(name SOURCES ... USES ...): runs in one process, without MPI.
function(riffle_unit_test name)
  riffle_test_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300
    ENVIRONMENT "RIFFLE_SAMPLE_DATA=${RIFFLE_SAMPLE_DATA}")
endfunction()

# riffle_mpi_test(name ranks program [arguments...]): runs a program on real ranks.
function(riffle_mpi_test name ranks program)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
    $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS mpi TIMEOUT 300 PROCESSORS 2
    ENVIRONMENT "${RIFFLE_MPI_TEST_ENVIRONMENT};RIFFLE_SAMPLE_DATA=${RIFFLE_SAMPLE_DATA}")
endfunction()

include(RifflePython)
riffle_find_python(RIFFLE_TEST_PYTHON pytest numpy)
if(NOT RIFFLE_TEST_PYTHON)
  message(WARNING "No Python with pytest and NumPy was found: the pytest suites will be skipped")
endif()

# riffle_pytest(name folder [ENVIRONMENT NAME=value...] [ARGS pytest arguments...]): runs pytest on
# a folder or file, with the fixtures of tests/conftest.py.
function(riffle_pytest name folder)
  cmake_parse_arguments(ARG "" "" "ENVIRONMENT;ARGS" ${ARGN})
  get_filename_component(folder "${folder}" ABSOLUTE)
  add_test(NAME ${name} COMMAND ${RIFFLE_TEST_PYTHON} -m pytest -q -rfEs -p no:cacheprovider
    "--rootdir=${PROJECT_SOURCE_DIR}/tests" "--confcutdir=${PROJECT_SOURCE_DIR}/tests"
    "--basetemp=${CMAKE_CURRENT_BINARY_DIR}/${name}.tmp" "${folder}" ${ARG_ARGS})
  set(environment ${RIFFLE_MPI_TEST_ENVIRONMENT} PYTHONDONTWRITEBYTECODE=1 ${ARG_ENVIRONMENT}
    "RIFFLE_SAMPLE_DATA=${RIFFLE_SAMPLE_DATA}" "RIFFLE_TEST_BUILD_DIR=${PROJECT_BINARY_DIR}")
  if(RIFFLE_WITH_MPI)
    list(APPEND environment "RIFFLE_TEST_MPIEXEC=${MPIEXEC_EXECUTABLE}"
      "RIFFLE_TEST_MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}")
  else()
    list(APPEND environment RIFFLE_TEST_MPI_MISSING=1)
  endif()
  set_tests_properties(${name} PROPERTIES LABELS pytest TIMEOUT 600
    ENVIRONMENT "${environment}")
  if(NOT RIFFLE_TEST_PYTHON)
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

# Each folder mirrors one of the source tree, and decides for itself what it needs.
file(GLOB_RECURSE folders CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt")
list(FILTER folders EXCLUDE REGEX "/fetch_content/")
foreach(file IN LISTS folders)
  get_filename_component(folder "${file}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
