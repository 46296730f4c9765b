# What these tests need beyond the environment at the top of the checkout.
name: riffle
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pytest
  - h5py
  - openpmd-api
  - openpmd-viewer
  - fbpic
  - pyfftw
  - openpmd-validator
