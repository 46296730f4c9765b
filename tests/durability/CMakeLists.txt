riffle_unit_test(damage_test SOURCES damage_test.cc USES riffle_goldens riffle_formats)
riffle_unit_test(storage_test
  SOURCES full_disk_test.cc network_test.cc stale_catalog_test.cc two_users_test.cc
  USES riffle_query_fixture)

if(RIFFLE_WITH_MPI)
  riffle_internal_library(riffle_faults
    SOURCES crash_model.cc faulty_file_system.cc journal.cc life_story.cc
    USES riffle_model_mpi_main riffle_shuffle riffle_query)
  add_library(riffle_test_heap OBJECT heap.cc)
  target_include_directories(riffle_test_heap PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(riffle_faults PRIVATE -Og)
endif()

# A locale whose decimal point is a comma, which few machines have installed.
set(locales "${CMAKE_CURRENT_BINARY_DIR}/locales")
if(NOT EXISTS "${locales}/de_DE/LC_NUMERIC")
  file(MAKE_DIRECTORY "${locales}")
  execute_process(COMMAND localedef -i de_DE -f ISO-8859-1 "${locales}/de_DE" OUTPUT_QUIET ERROR_QUIET)
endif()

riffle_mpi_test(crash_test 3 USES riffle_faults)
riffle_mpi_test(fault_test 2 USES riffle_faults)
riffle_mpi_test(staged_test 2 USES riffle_faults LABELS threads)
riffle_mpi_test(pages_test 1 USES riffle_faults)
riffle_mpi_test(two_jobs_test 2 USES riffle_faults)
riffle_mpi_test(allocation_test 2 USES riffle_faults riffle_test_heap)
riffle_mpi_test(guest_test 2 USES riffle_faults riffle_test_heap ENVIRONMENT "LOCPATH=${locales}")

riffle_test_program(mortal_job SOURCES mortal_job.cc USES riffle_model_job)
riffle_pytest(durability NEEDS mortal_job riffle_cli)
