# What these tests need beyond the environment at the top of the checkout.
name: riffle
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pytest
  - h5py
  - openpmd-viewer
  - openpmd-validator
  - fbpic
  - pyfftw
  # The oldest versions that Riffle supports. Left open, they take the solver minutes to reconcile.
  - openpmd-api 0.15.2
  - libadios2 2.10.1
  - hdf5 1.14.3
  - pyarrow 16.1.0
  - numpy 1.26.*
