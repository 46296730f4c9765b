riffle_unit_test(import_test
  SOURCES input_fixture.cc discovery_test.cc headerless_test.cc lammps_restart_test.cc
    lammps_test.cc npy_test.cc vpic_test.cc
  USES riffle_import ZLIB::ZLIB Threads::Threads)
