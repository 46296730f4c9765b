# The kernels are compiled once for each instruction set; vector_dispatch.cc picks at run time.
set(kernel_objects "")
function(riffle_vector_kernels name)
  set(target riffle_kernels_${name})
  add_library(${target} OBJECT base/number_kernels.cc base/sort_kernels.cc base/vector_kernels.cc
    base/word_kernels.cc)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_include_directories(${target} SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
  target_compile_definitions(${target} PRIVATE
    RIFFLE_KERNELS=k${name}Kernels RIFFLE_WORD_KERNELS=k${name}WordKernels
    RIFFLE_NUMBER_KERNELS=k${name}NumberKernels RIFFLE_SORT_KERNELS=k${name}SortKernels)
  target_compile_options(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  set(kernel_objects ${kernel_objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()

# Without errno and traps, roots and comparisons become vector instructions. Without contraction, a
# result is the same whether or not the processor fuses multiplies and adds.
set_source_files_properties(base/number_kernels.cc PROPERTIES
  COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math;-ffp-contract=off")

riffle_vector_kernels(Baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  riffle_vector_kernels(Avx2 -mavx2)
  # GCC 12 warns about its own AVX-512 header.
  riffle_vector_kernels(Avx512 -mavx512bw -mavx512vl
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized$<SEMICOLON>-Wno-maybe-uninitialized>")
endif()

riffle_internal_library(riffle_formats
  SOURCES
    dataset/bounds_file.cc dataset/catalog.cc dataset/catalog_editor.cc dataset/dataset_directory.cc
    dataset/dataset_paths.cc
    dataset/dataset_writer.cc dataset/manifest.cc dataset/manifest_file.cc
    dataset/sealed_file.cc dataset/unlisted_steps.cc
    stage/journal.cc
    log/block_index.cc log/block_sums.cc log/log_reader.cc log/log_writer.cc log/run.cc
    log/zone_map.cc
    block/bit_packing.cc block/packed_words.cc block/pointer_block.cc block/record_block.cc
    block/record_encoder.cc
    schema/bounds.cc schema/field_type.cc schema/precision.cc schema/schema.cc schema/values.cc
    io/file_system.cc io/posix_file_system.cc io/temporary_file.cc io/write_queue.cc
    base/bytes.cc base/error.cc base/named_parts.cc base/options.cc base/particle_mass.cc
    base/step_range.cc base/strided.cc base/utf8.cc base/vector_dispatch.cc base/words.cc
    ${kernel_objects}
  USES Snappy::snappy Boost::headers)

riffle_public_library(core SOURCES api/c_api.cc USES riffle_formats)
