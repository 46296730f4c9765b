# Each rival has programs of its own, so that their libraries never meet, and is left out if absent.
set(RIFFLE_BENCH_RIVALS_PREFIX "" CACHE PATH "Where ADIOS2 and DuckDB are, such as a conda environment")

# riffle_find_rival(name header library): makes the target rival_<name>, if both are found.
function(riffle_find_rival name header library)
  find_path(RIFFLE_BENCH_${name}_INCLUDE_DIR ${header} HINTS "${RIFFLE_BENCH_RIVALS_PREFIX}/include")
  find_library(RIFFLE_BENCH_${name}_LIBRARY ${library} HINTS "${RIFFLE_BENCH_RIVALS_PREFIX}/lib")
  if(NOT RIFFLE_BENCH_${name}_INCLUDE_DIR OR NOT RIFFLE_BENCH_${name}_LIBRARY)
    message(STATUS "The benchmarks leave out ${name}: it is not installed")
    return()
  endif()
  add_library(rival_${name} INTERFACE)
  target_include_directories(rival_${name} SYSTEM INTERFACE "${RIFFLE_BENCH_${name}_INCLUDE_DIR}")
  target_link_libraries(rival_${name} INTERFACE "${RIFFLE_BENCH_${name}_LIBRARY}")
  # It may need a later libstdc++ than the compiler's, and finds its own when it runs.
  target_link_options(rival_${name} INTERFACE LINKER:--allow-shlib-undefined)
endfunction()

# FindHDF5 has settled on the serial library already.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  if(MPI_C_LIBRARIES MATCHES "mpich")
    pkg_check_modules(PARALLEL_HDF5 QUIET IMPORTED_TARGET hdf5-mpich)
  else()
    pkg_check_modules(PARALLEL_HDF5 QUIET IMPORTED_TARGET hdf5-openmpi)
  endif()
endif()
if(PARALLEL_HDF5_FOUND)
  riffle_benchmark(write-hdf5 SOURCES hdf5_write.cc USES riffle_bench_write PkgConfig::PARALLEL_HDF5)
else()
  message(STATUS "The benchmarks leave out parallel HDF5: it is not installed")
endif()

riffle_find_rival(ADIOS2 adios2_c.h adios2_c)
if(TARGET rival_ADIOS2)
  riffle_benchmark(write-adios2 SOURCES adios2_write.cc USES riffle_bench_write rival_ADIOS2)
endif()

riffle_find_rival(RocksDB rocksdb/db.h rocksdb)
if(TARGET rival_RocksDB)
  riffle_benchmark(write-rocksdb SOURCES rocksdb_write.cc USES riffle_bench_write rival_RocksDB)
  riffle_benchmark(read-rocksdb SOURCES rocksdb_read.cc USES riffle_bench_read rival_RocksDB)
endif()

riffle_find_rival(DuckDB duckdb.h duckdb)
if(TARGET rival_DuckDB)
  riffle_benchmark(read-duckdb SOURCES duckdb_read.cc duckdb_store.cc
    USES riffle_bench_read rival_DuckDB)
endif()
