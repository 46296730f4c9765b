// Counts and offsets that do not fit 32 bits.
#include "tests/model/mpi_main.h"

namespace riffle::model {
namespace {

// Needs 9 GB of disk.
TEST(Large, CountsAbove31BitsAndFilesAbove32) {
  constexpr uint64_t kMany = (uint64_t{1} << 31) + 12345;
  const std::vector<uint32_t> last_keys{8, 9, 10};
  const SharedScratch scratch(Medium::disk);
  const auto schema = made(riffle_schema_destroy, riffle_schema_create);
  must(riffle_schema_add(schema.get(), "key", RIFFLE_U32, nullptr));
  Job job(scratch.dataset(), schema, make_options("key=key compression=none stall=inf"));
  job.begin(0);
  if (rank_in() == 0) {
    const uint32_t key = 7;
    const riffle_column repeated{&key, 0};
    const riffle_column last{last_keys.data(), sizeof(uint32_t)};
    must(riffle_append(job.get(), &repeated, 1, kMany));
    must(riffle_append(job.get(), &last, 1, last_keys.size()));
  }
  job.end();
  job.close();

  on_root([&] {
    must(riffle_verify(scratch.dataset().c_str(), nullptr, nullptr, nullptr, nullptr));
    const Reader reader(scratch.dataset());
    EXPECT_GT(reader.fact(0, "stored_bytes"), 4 * kMany);
    const auto query = reader.query(0);
    must(riffle_query_range(query.get(), ":8"));
    uint64_t count = 0;
    must(riffle_query_count(query.get(), &count));
    EXPECT_EQ(count, kMany + 1);

    uint64_t sevens = 0;
    std::vector<uint32_t> rest;
    const auto cursor = made(riffle_cursor_close, riffle_query_rows, reader.query(0).get());
    while (const size_t rows = next_batch(cursor)) {
      const void* column = column_of(cursor, 1);
      for (const uint32_t key : std::span(static_cast<const uint32_t*>(column), rows)) {
        if (key == 7 && rest.empty()) {
          ++sevens;
        } else {
          rest.push_back(key);
          ASSERT_LE(rest.size(), last_keys.size());
        }
      }
    }
    EXPECT_EQ(sevens, kMany);
    EXPECT_EQ(rest, last_keys);
  });
}

}  // namespace
}  // namespace riffle::model
