riffle_unit_test(import_test
  SOURCES discovery_test.cc input_fixture.cc lammps/lammps_restart_test.cc lammps/lammps_test.cc
    npy/npy_test.cc raw/headerless_test.cc vpic/vpic_test.cc
  USES riffle_import ZLIB::ZLIB Threads::Threads)
