if(TARGET riffle_cli)
  riffle_pytest(cli_test . ENVIRONMENT RIFFLE_TEST_H5PART=$<BOOL:${RIFFLE_WITH_HDF5}>)
endif()
