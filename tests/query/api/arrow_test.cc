#include "riffle/arrow.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cerrno>
#include <filesystem>
#include <thread>
#include <utility>

#include "tests/query/test_query.h"

namespace riffle::test {
namespace {

ArrowArrayStream stream_of(riffle_cursor* cursor) {
  ArrowArrayStream stream;
  check(riffle_cursor_to_arrow(cursor, &stream));
  return stream;
}

ArrowArrayStream stream_of_rows(const TestQuery& query) {
  riffle_cursor* cursor = nullptr;
  check(riffle_query_rows(query, &cursor));
  return stream_of(cursor);
}

size_t width_of(std::string_view format) {
  if (format.starts_with("w:")) return std::stoul(std::string(format.substr(2)));
  const std::map<char, size_t> widths = {{'s', 2}, {'f', 4}, {'l', 8}, {'L', 8}, {'g', 8}};
  return widths.at(format[0]);
}

// Takes every batch, and looks at them only once the stream is gone.
Rows rows_of(ArrowArrayStream stream) {
  ArrowSchema schema;
  EXPECT_EQ(stream.get_schema(&stream, &schema), 0);
  std::vector<ArrowArray> batches;
  do {
    EXPECT_EQ(stream.get_next(&stream, &batches.emplace_back()), 0);
  } while (batches.back().release != nullptr);
  batches.pop_back();
  EXPECT_EQ(stream.get_last_error(&stream), nullptr);
  stream.release(&stream);
  EXPECT_EQ(stream.release, nullptr);

  Rows rows;
  for (ArrowArray& batch : batches) {
    const size_t first = rows.size();
    rows.resize(first + batch.length);
    EXPECT_EQ(batch.n_children, schema.n_children);
    for (int64_t i = 0; i < batch.n_children; ++i) {
      const ArrowArray& column = *batch.children[i];
      EXPECT_EQ(std::tuple(column.length, column.null_count, column.offset, column.n_buffers),
                std::tuple(batch.length, 0, 0, 2));
      const size_t width = width_of(schema.children[i]->format);
      const auto* values = static_cast<const char*>(column.buffers[1]);
      for (size_t row = first; row < rows.size(); ++row, values += width)
        rows[row].append(values, width);
    }
    batch.release(&batch);
    EXPECT_EQ(batch.release, nullptr);
  }
  schema.release(&schema);
  return rows;
}

class ArrowTest : public testing::Test {
 protected:
  ArrowTest() {
    manifest_ = dataset_.write(1, particles(dataset_.schema(), 20'000, KeyShape::extremes, 1));
    dataset_.write(2, particles(dataset_.schema(), 100, KeyShape::uniform, 2));
  }

  TestQuery ask() const { return TestQuery(open_dataset(dataset_.path(), {{"memory", "4MiB"}})); }

  TestDataset dataset_{particle_schema(RIFFLE_F32)};
  Manifest manifest_;
};

TEST_F(ArrowTest, BatchesOutliveTheStreamAndTheDataset) {
  const ArrowArrayStream stream = stream_of_rows(ask());
  EXPECT_TRUE(same_in_key_order(dataset_.schema(), rows_of(stream), model_rows(dataset_)));
}

TEST_F(ArrowTest, TakesAnyCursor) {
  const TestQuery query = ask();
  const std::array<uint64_t, 3> ids = {7, 99, 5000};
  const std::array<double, 2> fractions = {0.25, 0.5};
  const std::array<const char*, 2> names = {"x", "mass"};
  const std::vector<std::function<riffle_status(riffle_cursor**)>> questions = {
      [&](auto out) { return riffle_query_top(query, 10, 0, out); },
      [&](auto out) { return riffle_query_track(query, RIFFLE_U64, ids.data(), ids.size(), out); },
      [&](auto out) { return riffle_query_quantiles(query, fractions.data(), 2, out); },
      [&](auto out) { return riffle_query_moments(query, names.data(), 2, nullptr, out); }};
  for (const auto& question : questions) {
    riffle_cursor* cursor = nullptr;
    check(question(&cursor));
    const Rows expected = drain(cursor);
    EXPECT_FALSE(expected.empty());
    check(question(&cursor));
    EXPECT_EQ(rows_of(stream_of(cursor)), expected);
  }
  check(riffle_query_limit(query, 0));
  EXPECT_EQ(rows_of(stream_of_rows(query)), Rows());
}

TEST_F(ArrowTest, AColumnCanBeMovedOutOfItsBatch) {
  const TestQuery query = ask();
  check(riffle_query_step(query, 2));
  ArrowArrayStream stream = stream_of_rows(query);
  ArrowArray batch;
  ASSERT_EQ(stream.get_next(&stream, &batch), 0);
  ArrowArray steps = std::exchange(*batch.children[0], {});
  batch.release(&batch);
  stream.release(&stream);
  EXPECT_EQ(static_cast<const int64_t*>(steps.buffers[1])[steps.length - 1], 2);
  std::thread([&] { steps.release(&steps); }).join();
}

TEST_F(ArrowTest, AFailureIsPassedOnAndFinal) {
  const TestQuery query = ask();
  const std::string log = dataset_.directory().log_path(manifest_.id, 1);
  std::filesystem::resize_file(log, 100);
  ArrowArrayStream stream = stream_of_rows(query);
  ArrowArray batch;
  std::thread([&] { EXPECT_EQ(stream.get_next(&stream, &batch), EIO); }).join();
  EXPECT_THAT(stream.get_last_error(&stream), testing::HasSubstr(log));
  EXPECT_EQ(stream.get_next(&stream, &batch), EIO);
  EXPECT_EQ(batch.release, nullptr);
  stream.release(&stream);
}

TEST_F(ArrowTest, RefusesNullAndLeavesTheCursor) {
  ArrowArrayStream stream;
  EXPECT_EQ(riffle_cursor_to_arrow(nullptr, &stream), RIFFLE_INVALID_ARGUMENT);
  EXPECT_EQ(stream.release, nullptr);
  riffle_cursor* cursor = nullptr;
  check(riffle_query_top(ask(), 1, 0, &cursor));
  EXPECT_EQ(riffle_cursor_to_arrow(cursor, nullptr), RIFFLE_INVALID_ARGUMENT);
  EXPECT_EQ(drain(cursor).size(), 2);
}

TEST(ArrowSchemaTest, HasEveryTypeWithItsUnitInUtf8) {
  KeyedSchema fields = particle_schema(RIFFLE_F32);
  const size_t first = 1 + fields.fields().size();
  for (riffle_type type = RIFFLE_I8; type <= RIFFLE_F64; ++type)
    fields.add_column(concat("n", type), type, "");
  fields.add_column("γ\xe9\xed\xa0\x80\xc0\xaf", RIFFLE_BYTES(12), "\xb5m");
  TestDataset dataset(fields);
  dataset.write(0, {});
  ArrowArrayStream stream = stream_of_rows(TestQuery(open_dataset(dataset.path())));
  ArrowSchema schema;
  ASSERT_EQ(stream.get_schema(&stream, &schema), 0);
  stream.release(&stream);

  EXPECT_STREQ(schema.format, "+s");
  std::string formats;
  for (const ArrowSchema* field : std::span(schema.children, schema.n_children).subspan(first))
    formats += concat(field->format, " ");
  EXPECT_EQ(formats, "c s i l C S I L f g w:12 ");
  EXPECT_EQ(schema.children[first]->metadata, nullptr);
  const ArrowSchema& last = *schema.children[schema.n_children - 1];
  EXPECT_STREQ(last.name, R"(γ\xe9\xed\xa0\x80\xc0\xaf)");
  EXPECT_EQ(last.flags, 0);
  const std::string_view metadata("\1\0\0\0\4\0\0\0unit\5\0\0\0\\xb5m", 21);
  EXPECT_EQ(std::string_view(last.metadata, metadata.size()), metadata);
  schema.release(&schema);
}

}  // namespace
}  // namespace riffle::test
