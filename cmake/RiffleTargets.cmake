# The kinds of target, so that each folder only lists its sources and what it may use.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>")
if(RIFFLE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>")
endif()
if(RIFFLE_BUILD_FUZZERS)
  set(RIFFLE_SANITIZE address,undefined,fuzzer-no-link)
endif()
if(RIFFLE_SANITIZE)
  add_compile_options(-fsanitize=${RIFFLE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${RIFFLE_SANITIZE})
endif()

# Where a file's flags differ from the headers', GCC parses them as usual, but Clang fails.
set(CMAKE_PCH_WARN_INVALID OFF)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(RIFFLE_PRECOMPILE_HEADERS OFF)
endif()

# riffle_precompiled_headers(name headers...): a target whose headers others reuse.
function(riffle_precompiled_headers name)
  set(source "${PROJECT_BINARY_DIR}/${name}.cc")
  file(CONFIGURE OUTPUT "${source}" CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL "${source}")
  target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <cmath> <filesystem> <functional>
    <map> <memory> <mutex> <numeric> <optional> <span> <sstream> <string> <thread> <vector> ${ARGN})
endfunction()

function(riffle_reuse_headers target headers)
  if(RIFFLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${headers})
    # A program is otherwise compiled with -fPIE, which the headers were not.
    target_compile_options(${target} PRIVATE -fPIC)
  endif()
endfunction()

if(RIFFLE_PRECOMPILE_HEADERS)
  riffle_precompiled_headers(riffle_headers)
endif()

# riffle_internal_library(name SOURCES ... USES ...): C++ code that is linked in, never installed.
function(riffle_internal_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  target_include_directories(${name} PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>" "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  target_link_libraries(${name} PUBLIC ${ARG_USES})
  riffle_reuse_headers(${name} riffle_headers)
endfunction()

# riffle_public_library(name SOURCES ... USES ... EXPOSES ...): the C API of one header, as
# riffle_<name> and Riffle::<name>. RiffleInstall.cmake says what it needs once it is installed.
function(riffle_public_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;EXPOSES" ${ARGN})
  set(target riffle_${name})
  add_library(${target} ${ARG_SOURCES})
  add_library(Riffle::${name} ALIAS ${target})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  set_target_properties(${target} PROPERTIES RIFFLE_USES "${ARG_USES}"
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  list(TRANSFORM ARG_USES REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
  list(TRANSFORM ARG_EXPOSES REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
  target_link_libraries(${target} PRIVATE ${ARG_USES} PUBLIC ${ARG_EXPOSES})
  riffle_reuse_headers(${target} riffle_headers)
  if(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    # Hidden visibility alone still exports the standard library's template instances.
    set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
    target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${exports}")
  endif()
endfunction()
