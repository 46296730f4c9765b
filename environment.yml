# What Riffle builds with, and the packages that it hands data to. scripts/install-conda.sh creates
# this environment and installs Riffle in it.
name: riffle
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - openmpi
  - snappy
  - xxhash >=0.8
  - libboost-headers
  - cli11
  - nlohmann_json
  - rapidjson
  - zlib
  - hdf5 * nompi*
  - libadios2 >=2.10 nompi*
  - python 3.12.*
  - pybind11
  - numpy
  - mpi4py
  - matplotlib-base
  - pandas
  - pyarrow >=16
  - polars
  - python-duckdb
  - dask
