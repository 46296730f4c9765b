if(TARGET riffle_terminal)
  riffle_unit_test(terminal_test SOURCES quantities_test.cc USES riffle_terminal)
endif()
