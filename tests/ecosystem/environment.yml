# What these tests need beyond the environment at the top of the checkout.
dependencies:
  - pytest
  - h5py
  - openpmd-viewer
  - openpmd-validator
  - fbpic
  - pyfftw
  # Older than what the other file gives alone, so that the oldest supported versions are tested.
  - openpmd-api 0.15.2
  - libadios2 2.10.1
  - hdf5 1.14.3
  - pyarrow 16.1.0
  - numpy 1.26.*
