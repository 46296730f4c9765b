if(NOT TARGET riffle-replay)
  message(FATAL_ERROR "RIFFLE_BUILD_BENCHMARKS needs MPI and RIFFLE_BUILD_APPS")
endif()

# Builds all that the driver runs.
add_custom_target(benchmarks)
add_dependencies(benchmarks riffle_cli riffle-replay)

# riffle_benchmark(name SOURCES ... USES ...): the program riffle-bench-<name>.
function(riffle_benchmark name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_executable(riffle-bench-${name} ${ARG_SOURCES})
  target_link_libraries(riffle-bench-${name} PRIVATE ${ARG_USES})
  add_dependencies(benchmarks riffle-bench-${name})
endfunction()

riffle_internal_library(riffle_bench_harness
  SOURCES harness/machine.cc harness/trace.cc
  USES riffle_index riffle_synthetic riffle_terminal)
riffle_internal_library(riffle_bench_write
  SOURCES write/main.cc write/pace.cc
  USES riffle_bench_harness MPI::MPI_C)
# The libraries that MPI loads later must call pace.cc's functions too.
target_link_options(riffle_bench_write INTERFACE -rdynamic)
riffle_internal_library(riffle_bench_read
  SOURCES read/analysis.cc read/main.cc read/questions.cc
  USES riffle_bench_harness)

riffle_benchmark(trace SOURCES harness/convert_trace.cc USES riffle_bench_harness riffle_import)
riffle_benchmark(write
  SOURCES write/async_writer.cc write/dump_then_sort.cc write/own_roster.cc write/raw_dump.cc
    write/riffle_writer.cc write/species_writer.cc
  USES riffle_bench_write Riffle::write Riffle::read)
riffle_benchmark(frequent
  SOURCES write/frequent.cc
  USES riffle_bench_harness MPI::MPI_C Riffle::write Riffle::read)
riffle_benchmark(read
  SOURCES read/dump_scan.cc read/own_roster.cc read/riffle_analysis.cc
  USES riffle_bench_read Riffle::read)
riffle_benchmark(ask SOURCES read/ask.cc read/slow_open.cc USES riffle_bench_harness Riffle::read)
riffle_benchmark(logs SOURCES read/many_logs.cc USES riffle_bench_harness)

find_package(benchmark QUIET)
if(benchmark_FOUND)
  riffle_benchmark(kernels
    SOURCES kernels/index_kernels.cc kernels/partition_kernels.cc kernels/record_kernels.cc
    USES riffle_bench_harness riffle_partition benchmark::benchmark_main)
else()
  message(STATUS "The kernel benchmarks are left out: they need Google Benchmark")
endif()

add_subdirectory(rivals)
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/scale/CMakeLists.txt")
  add_subdirectory(scale)
endif()
