riffle_unit_test(formats_test
  SOURCES log/codec_test.cc log/log_test.cc schema/bounds_test.cc schema/schema_test.cc
  USES riffle_formats riffle_core)
