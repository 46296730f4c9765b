# vector_kernels.cc is compiled once for each instruction set; vector_dispatch.cc picks at run time.
set(kernel_objects "")
function(riffle_vector_kernels name)
  set(target riffle_kernels_${name})
  add_library(${target} OBJECT vector_kernels.cc)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_include_directories(${target} SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
  target_compile_definitions(${target} PRIVATE RIFFLE_KERNELS=k${name}Kernels)
  target_compile_options(${target} PRIVATE ${ARGN})
  set(kernel_objects ${kernel_objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()

riffle_vector_kernels(Baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  riffle_vector_kernels(Avx2 -mavx2)
  # GCC 12 warns about its own AVX-512 header.
  riffle_vector_kernels(Avx512 -mavx512bw -mavx512vl
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized$<SEMICOLON>-Wno-maybe-uninitialized>")
endif()

riffle_internal_library(riffle_formats
  SOURCES bit_packing.cc block_index.cc bounds.cc bytes.cc catalog.cc catalog_editor.cc
    dataset_directory.cc dataset_writer.cc error.cc field_type.cc file_system.cc log_reader.cc
    log_writer.cc manifest.cc options.cc pointer_block.cc posix_file_system.cc record_block.cc
    run.cc schema.cc sealed_file.cc unlisted_steps.cc values.cc vector_dispatch.cc words.cc
    write_queue.cc zone_map.cc ${kernel_objects}
  USES Snappy::snappy Boost::headers)

riffle_public_library(core SOURCES c_api.cc USES riffle_formats)
