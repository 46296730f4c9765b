find_package(GTest REQUIRED)
if(RIFFLE_PRECOMPILE_HEADERS)
  riffle_precompiled_headers(riffle_test_headers <random> <gtest/gtest.h>)
  target_link_libraries(riffle_test_headers PRIVATE GTest::gtest)
endif()

set(RIFFLE_SAMPLE_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
  "Real simulation output; the tests that need it skip without it")

file(STRINGS "${PROJECT_SOURCE_DIR}/scripts/local-mpi.env" RIFFLE_MPI_TEST_ENVIRONMENT REGEX "^[A-Z]")
# With those settings, Open MPI's ranks yield while they wait. Others spin, and would starve a test
# that ran beside theirs.
if(RIFFLE_WITH_MPI)
  execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher ERROR_QUIET)
  string(REGEX MATCH "Open MPI|OpenRTE" RIFFLE_MPI_YIELDS "${launcher}")
endif()

# Every *_test.cc and test_*.py must be registered by one of the functions below, which run it whole.
# A test whose targets this build lacks is listed as disabled.
file(GLOB_RECURSE test_files CONFIGURE_DEPENDS *_test.cc test_*.py)

# These start first, so that none is left to run alone at the end.
set(longest_tests property_test staged_test fault_test query_test expression_test bench_driver)

# riffle_register(name label FILES ... NEEDS ... COMMAND ... [ENVIRONMENT ...])
function(riffle_register name label)
  cmake_parse_arguments(ARG "" "" "FILES;NEEDS;COMMAND;ENVIRONMENT" ${ARGN})
  foreach(file IN LISTS ARG_FILES)
    get_filename_component(file "${file}" ABSOLUTE)
    set_property(GLOBAL APPEND PROPERTY RIFFLE_REGISTERED_TESTS "${file}")
  endforeach()
  riffle_has_targets(possible ${ARG_NEEDS})
  if(NOT possible)
    add_test(NAME ${name} COMMAND false)
    set_tests_properties(${name} PROPERTIES DISABLED ON)
    return()
  endif()
  if(label STREQUAL large)
    set(only CONFIGURATIONS large)
  endif()
  add_test(NAME ${name} ${only} COMMAND ${ARG_COMMAND})
  set(environment ${RIFFLE_MPI_TEST_ENVIRONMENT} ${ARG_ENVIRONMENT}
    "RIFFLE_SAMPLE_DATA=${RIFFLE_SAMPLE_DATA}")
  set_tests_properties(${name} PROPERTIES LABELS "${label}" TIMEOUT 600 ENVIRONMENT "${environment}")
  if(name IN_LIST longest_tests)
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
endfunction()

function(riffle_has_targets result)
  set(${result} ON PARENT_SCOPE)
  foreach(target IN LISTS ARGN)
    if(NOT TARGET ${target})
      set(${result} OFF PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# riffle_test_program(name SOURCES ... USES ... [LABELS ...]): a GoogleTest program, if the build has
# what it uses. The target LABEL_tests builds it. Test code is barely optimised, which halves the time
# to build it.
function(riffle_test_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;LABELS" ${ARGN})
  riffle_has_targets(possible ${ARG_USES})
  if(NOT possible)
    return()
  endif()
  add_executable(${name} ${ARG_SOURCES})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE -Og)
  target_link_libraries(${name} PRIVATE ${ARG_USES} GTest::gtest)
  riffle_reuse_headers(${name} riffle_test_headers)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  foreach(label IN LISTS ARG_LABELS)
    if(NOT TARGET ${label}_tests)
      add_custom_target(${label}_tests)
    endif()
    add_dependencies(${label}_tests ${name})
  endforeach()
endfunction()

# riffle_unit_test(name SOURCES ... USES ... [LABELS threads]): runs in one process, without MPI.
function(riffle_unit_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;LABELS" ${ARGN})
  set(labels unit ${ARG_LABELS})
  riffle_test_program(${name} SOURCES ${ARG_SOURCES} USES ${ARG_USES} GTest::gtest_main LABELS ${labels})
  riffle_register(${name} "${labels}" FILES ${ARG_SOURCES} NEEDS ${name} COMMAND ${name})
endfunction()

# riffle_mpi_test(name ranks [USES ...] [LABELS ...] [ENVIRONMENT NAME=value...]): runs name.cc on
# real ranks. With the label `large`, only `ctest -C large` does.
function(riffle_mpi_test name ranks)
  cmake_parse_arguments(ARG "" "" "USES;LABELS;ENVIRONMENT" ${ARGN})
  set(labels mpi ${ARG_LABELS})
  if(ARG_LABELS STREQUAL large)
    set(labels large)
  endif()
  riffle_test_program(${name} SOURCES ${name}.cc USES ${ARG_USES} riffle_model_mpi_main LABELS ${labels})
  # MPI leaks by design. allocation_test looks for Riffle's own leaks.
  riffle_register(${name} "${labels}" FILES ${name}.cc NEEDS ${name}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${name}>
    ENVIRONMENT LSAN_OPTIONS=detect_leaks=0 ${ARG_ENVIRONMENT})
  if(NOT RIFFLE_MPI_YIELDS)
    set_tests_properties(${name} PROPERTIES PROCESSORS ${ranks})
  endif()
endfunction()

include(RifflePython)
riffle_find_python(RIFFLE_TEST_PYTHON pytest numpy)
if(RIFFLE_TEST_PYTHON)
  add_custom_target(riffle_test_python)
else()
  message(WARNING "No Python with pytest and NumPy was found: the pytest suites will be skipped")
endif()

# riffle_pytest(prefix [NEEDS targets...] [ENVIRONMENT NAME=value...]): runs each test_NAME.py of the
# folder as prefix_NAME, with the fixtures of tests/conftest.py.
function(riffle_pytest prefix)
  cmake_parse_arguments(ARG "" "" "NEEDS;ENVIRONMENT" ${ARGN})
  set(environment PYTHONDONTWRITEBYTECODE=1 "RIFFLE_TEST_BUILD_DIR=${PROJECT_BINARY_DIR}")
  if(RIFFLE_WITH_MPI)
    list(APPEND environment "RIFFLE_TEST_MPIEXEC=${MPIEXEC_EXECUTABLE}"
      "RIFFLE_TEST_MPIEXEC_NUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}")
  else()
    list(APPEND environment RIFFLE_TEST_MPI_MISSING=1)
  endif()
  file(GLOB files test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE "^.*/test_(${prefix}_?)?(.*)[.]py$" "${prefix}_\\2" name "${file}")
    string(REGEX REPLACE "_$" "" name ${name})
    riffle_register(${name} pytest FILES "${file}" NEEDS riffle_test_python ${ARG_NEEDS}
      COMMAND ${RIFFLE_TEST_PYTHON} -m pytest -q -rfEs -p no:cacheprovider
        "--rootdir=${PROJECT_SOURCE_DIR}/tests" "--confcutdir=${PROJECT_SOURCE_DIR}/tests"
        "--basetemp=${CMAKE_CURRENT_BINARY_DIR}/${name}.tmp" "${file}"
      ENVIRONMENT ${environment} ${ARG_ENVIRONMENT})
    # The status of pytest when a whole file is skipped, for lack of a package.
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 5)
  endforeach()
endfunction()

# A folder comes after those whose libraries it uses.
foreach(folder model golden formats formats/import libpartition libindex query shuffle durability
    apps/terminal apps/replay apps/compact apps/riffle apps/riffle/report apps/examples
    bindings/fortran bindings/python bindings/vpic ecosystem bench install fuzz)
  add_subdirectory(${folder})
endforeach()

get_property(registered GLOBAL PROPERTY RIFFLE_REGISTERED_TESTS)
list(REMOVE_ITEM test_files ${registered})
if(test_files)
  message(FATAL_ERROR "No ctest runs ${test_files}. Register it in its folder's CMakeLists.txt.")
endif()
