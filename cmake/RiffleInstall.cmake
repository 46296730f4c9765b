# Install rules. Every installed path is relative to the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(cmake_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Riffle")
set(staging_dir "${PROJECT_BINARY_DIR}/package")
set(doc_dir "${CMAKE_INSTALL_DATAROOTDIR}/doc/riffle")
set(RIFFLE_FORTRAN_MODULE_DIR "${CMAKE_INSTALL_INCLUDEDIR}/riffle/fortran")

# Gives the internal libraries behind a public one, and the other projects' libraries they link.
function(riffle_linked_libraries target internal_variable external_variable)
  set(internal "")
  set(external "")
  get_property(pending TARGET ${target} PROPERTY RIFFLE_USES)
  while(pending)
    list(POP_FRONT pending library)
    if(NOT TARGET "${library}" OR library IN_LIST internal OR library IN_LIST external)
      continue()
    endif()
    get_property(imported TARGET ${library} PROPERTY IMPORTED)
    get_property(type TARGET ${library} PROPERTY TYPE)
    get_property(public TARGET ${library} PROPERTY RIFFLE_USES SET)
    if(type STREQUAL "INTERFACE_LIBRARY" OR public)
      continue()
    elseif(imported)
      list(APPEND external ${library})
    else()
      list(APPEND internal ${library})
      get_property(uses TARGET ${library} PROPERTY LINK_LIBRARIES)
      list(APPEND pending ${uses})
    endif()
  endwhile()
  set(${internal_variable} ${internal} PARENT_SCOPE)
  set(${external_variable} ${external} PARENT_SCOPE)
endfunction()

# Makes a static library stand alone: it takes in the internal libraries' objects, and names what a
# C or Fortran program has to link besides. `flags_variable` gets those names for pkg-config.
function(riffle_complete_archive target flags_variable)
  riffle_linked_libraries(${target} internal external)
  foreach(library IN LISTS internal)
    get_property(borrowed TARGET ${library} PROPERTY SOURCES)
    list(FILTER borrowed INCLUDE REGEX "<TARGET_OBJECTS:")
    target_sources(${target} PRIVATE "$<TARGET_OBJECTS:${library}>" ${borrowed})
  endforeach()

  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_ITEM runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
  list(TRANSFORM runtime PREPEND -l)
  list(APPEND runtime ${CMAKE_THREAD_LIBS_INIT})
  foreach(library IN LISTS external runtime)
    target_link_libraries(${target} INTERFACE "$<INSTALL_INTERFACE:$<LINK_ONLY:${library}>>")
  endforeach()
  list(TRANSFORM external REPLACE ".+" "$<TARGET_LINKER_FILE:\\0>")
  set(${flags_variable} ${external} ${runtime} PARENT_SCOPE)
endfunction()

# Lets an installed binary in `directory` find Riffle's libraries, and those it was linked with.
function(riffle_set_install_rpath target directory)
  file(RELATIVE_PATH to_libraries "${directory}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  if(APPLE)
    set(origin "@loader_path")
  else()
    set(origin "$ORIGIN")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${origin}/${to_libraries}")
  if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endfunction()

# Installs riffle_<name> with its CMake and pkg-config files. It stands on riffle_<BASE>, and CFLAGS
# and LIBS are what else pkg-config must say.
function(riffle_install_library name description)
  cmake_parse_arguments(ARG "" "BASE" "CFLAGS;LIBS" ${ARGN})
  set(target riffle_${name})
  if(NOT TARGET ${target})
    return()
  endif()
  set(requires "")
  if(ARG_BASE)
    target_link_libraries(${target} INTERFACE "$<INSTALL_INTERFACE:riffle_${ARG_BASE}>")
    set(requires "riffle-${ARG_BASE} = ${PROJECT_VERSION}")
  endif()
  if(BUILD_SHARED_LIBS)
    riffle_set_install_rpath(${target} "${CMAKE_INSTALL_FULL_LIBDIR}")
  else()
    riffle_complete_archive(${target} archive_flags)
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT riffle-${name} INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT riffle-${name} NAMESPACE Riffle:: FILE Riffle_${name}.cmake DESTINATION "${cmake_dir}")

  file(RELATIVE_PATH to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
  string(REGEX REPLACE "/$" "" to_prefix "${to_prefix}")
  cmake_path(APPEND libdir "\${prefix}" "${CMAKE_INSTALL_LIBDIR}")
  cmake_path(APPEND includedir "\${prefix}" "${CMAKE_INSTALL_INCLUDEDIR}")
  string(JOIN " " cflags "-I\${includedir}" ${ARG_CFLAGS})
  string(JOIN " " libs "-L\${libdir}" -l${target} ${ARG_LIBS} ${archive_flags})
  file(READ "${PROJECT_SOURCE_DIR}/cmake/riffle.pc.in" template)
  string(CONFIGURE "${template}" content @ONLY)
  file(GENERATE OUTPUT "${staging_dir}/$<CONFIG>/riffle-${name}.pc" CONTENT "${content}")
  install(FILES "${staging_dir}/$<CONFIG>/riffle-${name}.pc"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

riffle_install_library(core "Schemas, options and errors, shared by Riffle's reader and writer")
riffle_install_library(read "Query Riffle datasets" BASE core)
install(FILES include/riffle/riffle.h include/riffle/read.h include/riffle/arrow.h
  DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/riffle")

if(RIFFLE_WITH_MPI)
  # MPI's pkg-config name differs from system to system, so its flags are spelled out.
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_includes)
  list(TRANSFORM RIFFLE_MPI_DEFINITIONS PREPEND -D OUTPUT_VARIABLE mpi_definitions)
  riffle_install_library(write "Write Riffle datasets from an MPI program" BASE core
    CFLAGS ${mpi_includes} ${mpi_definitions} LIBS ${MPI_C_LIBRARIES})
  install(FILES include/riffle/write.h include/riffle/vpic.h
    DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/riffle")
endif()

if(TARGET riffle_fortran)
  target_include_directories(riffle_fortran INTERFACE
    "$<INSTALL_INTERFACE:${RIFFLE_FORTRAN_MODULE_DIR}>")
  riffle_install_library(fortran "Write Riffle datasets from Fortran" BASE write
    CFLAGS "-I\${includedir}/riffle/fortran")
  get_target_property(modules riffle_fortran Fortran_MODULE_DIRECTORY)
  # The sources come too, since a compiled module suits only the compiler that made it.
  install(DIRECTORY "${modules}/" bindings/fortran/ DESTINATION "${RIFFLE_FORTRAN_MODULE_DIR}"
    FILES_MATCHING PATTERN "*.mod" PATTERN "*.f90")
endif()

foreach(program riffle_cli riffle-replay riffle-compact)
  if(TARGET ${program})
    riffle_set_install_rpath(${program} "${CMAKE_INSTALL_FULL_BINDIR}")
    install(TARGETS ${program})
  endif()
endforeach()

if(RIFFLE_INSTALL_PYTHONDIR AND TARGET riffle_python)
  cmake_path(APPEND CMAKE_INSTALL_PREFIX "${RIFFLE_INSTALL_PYTHONDIR}" riffle OUTPUT_VARIABLE package)
  get_directory_property(modules DIRECTORY bindings/python BUILDSYSTEM_TARGETS)
  foreach(module IN LISTS modules)
    riffle_set_install_rpath(${module} "${package}")
    install(TARGETS ${module} DESTINATION "${RIFFLE_INSTALL_PYTHONDIR}/riffle")
  endforeach()
  install(DIRECTORY bindings/python/riffle DESTINATION "${RIFFLE_INSTALL_PYTHONDIR}"
    PATTERN __pycache__ EXCLUDE)
endif()

configure_package_config_file(cmake/RiffleConfig.cmake.in "${staging_dir}/RiffleConfig.cmake"
  INSTALL_DESTINATION "${cmake_dir}" NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file("${staging_dir}/RiffleConfigVersion.cmake"
  COMPATIBILITY SameMajorVersion)
install(FILES "${staging_dir}/RiffleConfig.cmake" "${staging_dir}/RiffleConfigVersion.cmake"
  DESTINATION "${cmake_dir}")

install(FILES LICENSE DESTINATION "${doc_dir}" RENAME copyright)
install(FILES README.md DESTINATION "${doc_dir}" OPTIONAL)
install(DIRECTORY docs apps/examples DESTINATION "${doc_dir}" OPTIONAL)
