riffle_optional_part(PYTHON "Build the Python package")

# A project that includes Riffle gets the package only if it asks.
if(RIFFLE_WITH_PYTHON AND (PROJECT_IS_TOP_LEVEL OR NOT RIFFLE_WITH_PYTHON STREQUAL "AUTO"))
  # pip names its interpreter. Otherwise take one that can use the package, and run its tests.
  if(NOT Python_EXECUTABLE)
    include(RifflePython)
    if(RIFFLE_BUILD_TESTS)
      riffle_find_python(RIFFLE_PYTHON numpy pytest)
    endif()
    riffle_find_python(RIFFLE_PYTHON numpy)
    set(Python_EXECUTABLE "${RIFFLE_PYTHON}")
  endif()
  if(Python_EXECUTABLE)
    find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  endif()
  if(Python_FOUND)
    find_package(pybind11 2.9 CONFIG QUIET)
  endif()
endif()
riffle_settle_part(PYTHON "${pybind11_FOUND}" "Python 3.10 with its headers, NumPy and pybind11")
if(NOT RIFFLE_WITH_PYTHON)
  return()
endif()

# With PYTHONPATH=<build>/python, the package can be imported straight from the build tree.
set(package_dir "${PROJECT_BINARY_DIR}/python/riffle")
file(MAKE_DIRECTORY "${package_dir}")
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/riffle" riffle/*.*)
foreach(file IN LISTS package_files)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/riffle/${file}" "${package_dir}/${file}"
    SYMBOLIC COPY_ON_ERROR)
endforeach()

# riffle_python_module(target name SOURCES ... USES ...): the native module riffle.<name>.
function(riffle_python_module target name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  Python_add_library(${target} MODULE WITH_SOABI ${ARG_SOURCES})
  target_link_libraries(${target} PRIVATE ${ARG_USES} pybind11::headers)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "$<1:${package_dir}>"
    RIFFLE_INTERPRETER "${Python_EXECUTABLE}")
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    # Linked-in code must not meet another version that the process has loaded.
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  endif()
  if(SKBUILD)
    install(TARGETS ${target} LIBRARY DESTINATION riffle COMPONENT python)
  endif()
endfunction()

riffle_python_module(riffle_python _native SOURCES native.cc USES Riffle::read)

# The writer is a module of its own, so that reading loads no MPI.
if(RIFFLE_WITH_MPI)
  riffle_python_module(riffle_python_writer _native_writer
    SOURCES native_writer.cc USES riffle_shuffle)
  set_target_properties(riffle_python_writer PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(riffle_python riffle_python_writer)
endif()
