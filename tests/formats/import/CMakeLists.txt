if(NOT TARGET riffle_foreign)
  return()
endif()

riffle_unit_test(foreign_test
  SOURCES input_fixture.cc discovery_test.cc headerless_test.cc lammps_restart_test.cc
    lammps_test.cc npy_test.cc vpic_test.cc
  USES riffle_foreign ZLIB::ZLIB Threads::Threads)
