riffle_unit_test(damage_test SOURCES damage_test.cc USES riffle_goldens riffle_formats)
riffle_unit_test(storage_test
  SOURCES full_disk_test.cc network_test.cc stale_catalog_test.cc two_users_test.cc
  USES riffle_query_fixture)

if(NOT RIFFLE_WITH_MPI)
  return()
endif()

riffle_test_program(durability_test
  SOURCES allocation_test.cc crash_model.cc crash_test.cc fault_test.cc faulty_file_system.cc
    guest_test.cc heap.cc journal.cc life_story.cc two_jobs_test.cc
  USES riffle_model_mpi_test riffle_shuffle riffle_query)
riffle_mpi_test(durability_crashes 3 durability_test --gtest_filter=Crash.*:ShortWrites.*:RenamesSentTwice.*)
riffle_mpi_test(durability_faults 2 durability_test --gtest_filter=Faults.*:Allocation.*)
riffle_mpi_test(durability_two_jobs 2 durability_test --gtest_filter=TwoJobs.*)
riffle_mpi_test(durability_guest 2 durability_test --gtest_filter=Guest.*)

# A locale whose decimal point is a comma, which few machines have installed.
set(locales "${CMAKE_CURRENT_BINARY_DIR}/locales")
if(NOT EXISTS "${locales}/de_DE/LC_NUMERIC")
  file(MAKE_DIRECTORY "${locales}")
  execute_process(COMMAND localedef -i de_DE -f ISO-8859-1 "${locales}/de_DE" OUTPUT_QUIET ERROR_QUIET)
endif()
set_property(TEST durability_guest APPEND PROPERTY ENVIRONMENT "LOCPATH=${locales}")

riffle_test_program(mortal_job SOURCES mortal_job.cc USES riffle_model_job)
riffle_pytest(durability_kills test_kills.py)
