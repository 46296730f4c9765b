// Schemas, options and values: what they accept, and what they say about the rest.
#include "formats/api/c_boundary.h"
#include "tests/formats/fails_with.h"

namespace riffle {
namespace {

testing::AssertionResult refused(std::string_view words, FunctionRef<void()> work) {
  return fails_with(RIFFLE_INVALID_ARGUMENT, words, work);
}

TEST(Schema, RefusesWrongFields) {
  Schema schema;
  schema.add("energy", RIFFLE_F32, "eV");
  schema.add("flag", RIFFLE_U8, "");
  EXPECT_TRUE(refused("already has", [&] { schema.add("energy", RIFFLE_F64, ""); }));
  EXPECT_TRUE(refused("use 'time_'", [&] { schema.add("time", RIFFLE_F64, ""); }));
  EXPECT_TRUE(refused("is empty", [&] { schema.add("", RIFFLE_F64, ""); }));
  EXPECT_TRUE(refused("control", [&] { schema.add("a\nb", RIFFLE_F64, ""); }));
  EXPECT_TRUE(refused("limit is 255", [&] { schema.add(std::string(256, 'x'), RIFFLE_F64, ""); }));
  EXPECT_TRUE(refused("not a field type", [&] { schema.add("x", RIFFLE_TEXT, ""); }));
  EXPECT_TRUE(refused("limit is 32768", [&] { schema.add("x", RIFFLE_BYTES(32764), ""); }));
  EXPECT_TRUE(refused("did you mean 'energy'", [&] { KeyedSchema::choose(schema, "enegry", ""); }));
  EXPECT_TRUE(refused("32- or 64-bit number", [&] { KeyedSchema::choose(schema, "flag", ""); }));
  EXPECT_TRUE(refused("64-bit integer", [&] { KeyedSchema::choose(schema, "energy", "energy"); }));
  EXPECT_TRUE(refused("no key", [&] { KeyedSchema::choose(schema, "", ""); }));
  EXPECT_EQ(schema.record_size(), 5U);

  while (schema.fields().size() < RIFFLE_MAX_FIELDS) {
    schema.add(concat("f", schema.fields().size()), RIFFLE_F64, "");
  }
  EXPECT_TRUE(refused("1024 fields", [&] { schema.add("x", RIFFLE_U8, ""); }));
}

TEST(KeyedSchema, SurvivesEncodingAndNamesADifference) {
  Schema schema;
  schema.add("id", RIFFLE_I64, "");
  schema.add("c_stress[1]", RIFFLE_F64, "Å");
  const KeyedSchema keyed = KeyedSchema::choose(schema, "c_stress[1]", "id");
  ByteWriter out;
  keyed.encode(out);
  ByteReader in(out.bytes());
  EXPECT_EQ(KeyedSchema::decode(in).difference(keyed), "");
  EXPECT_EQ(keyed.difference(KeyedSchema::choose(schema, "c_stress[1]", "")),
            "the id is 'id', not none");
  schema.add("x", RIFFLE_F32, "");
  EXPECT_EQ(keyed.difference(KeyedSchema::choose(schema, "x", "id")), "there are 2 fields, not 3");
}

TEST(Options, ReadSizesAsPeopleWriteThem) {
  const auto size = [](const char* text) {
    Options options;
    options.set("Memory", text);
    return options.size("memory", 0, 4 * kMiB);
  };
  for (const char* text : {"64MiB", "64M", " 64 mib\r\n", "65536k", "67108864", "0.0625GiB"}) {
    EXPECT_EQ(size(text), 64 * kMiB) << text;
  }
  EXPECT_EQ(size("1.5GB"), 1500000000U);
  EXPECT_TRUE(refused("at least 4MiB", [&] { size("64"); }));
  EXPECT_TRUE(refused("at most", [&] { size("99999999999T"); }));
  for (const char* text : {"", "lots", "-64M", "64MiBs", "6,4M", "1.2.3M"}) {
    EXPECT_TRUE(refused("write a size", [&] { size(text); })) << text;
  }
}

TEST(Options, SuggestNamesAndChoices) {
  Options options;
  options.set("if-exists", "APPEND");
  options.set("placement", "inlnie");
  EXPECT_EQ(options.choice("if_exists", {"error", "append"}), 1U);
  EXPECT_TRUE(refused("did you mean 'inline'", [&] {
    options.choice("placement", {"pointer", "inline"});
  }));
  EXPECT_TRUE(refused("did you mean 'placements'", [&] {
    options.allow_only({"if_exists", "placements"});
  }));
}

TEST(Values, KeepToTheLimitOnAttributes) {
  const std::string large(RIFFLE_MAX_ATTRIBUTE_BYTES - 4, 'x');
  Values values;
  values.set_attribute("deck", RIFFLE_TEXT, large.data(), large.size());
  values.set_attribute("deck", RIFFLE_TEXT, large.data(), large.size());
  EXPECT_TRUE(refused("limit", [&] { values.set_attribute("a", RIFFLE_TEXT, "", 0); }));
  EXPECT_TRUE(
      refused("limit", [&] { values.set_attribute("deck", RIFFLE_F64, "", size_t{1} << 61); }));
  EXPECT_EQ(values.all().at(0).count, large.size());
}

TEST(Values, AreNeverRoundedByTheCApi) {
  riffle_values handle;
  handle.values.set_number("large", ~uint64_t{0});
  handle.values.set_number("half", 0.5F);
  handle.values.set_text("name", "electron");
  int64_t signed_number = 0;
  uint64_t unsigned_number = 0;
  double real = 0;
  const char* text = nullptr;
  EXPECT_EQ(riffle_values_u64(&handle, "large", &unsigned_number), RIFFLE_OK);
  EXPECT_EQ(unsigned_number, ~uint64_t{0});
  EXPECT_EQ(riffle_values_f64(&handle, "half", &real), RIFFLE_OK);
  EXPECT_EQ(real, 0.5);
  EXPECT_EQ(riffle_values_text(&handle, "name", &text), RIFFLE_OK);
  EXPECT_STREQ(text, "electron");
  EXPECT_EQ(riffle_values_i64(&handle, "large", &signed_number), RIFFLE_INVALID_ARGUMENT);
  EXPECT_EQ(riffle_values_i64(&handle, "half", &signed_number), RIFFLE_INVALID_ARGUMENT);
  EXPECT_EQ(riffle_values_text(&handle, "nmae", &text), RIFFLE_NOT_FOUND);
  EXPECT_STREQ(riffle_last_error(), "there is no value 'nmae'; did you mean 'name'?");
  EXPECT_EQ(riffle_values_text(nullptr, "name", &text), RIFFLE_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace riffle
