riffle_unit_test(formats_test
  SOURCES block/codec_test.cc block/record_block_test.cc log/log_test.cc schema/bounds_test.cc
    schema/precision_test.cc schema/schema_test.cc
  USES riffle_formats riffle_core)
