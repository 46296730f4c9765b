if(TARGET riffle-replay)
  riffle_pytest(report .)
endif()
