// Conditions: any text is refused, or divides a golden dataset's records between itself and its
// negation. A wrong range of keys, or a wrong verdict on a zone, would lose some. As an expression,
// its highest value must be the same whether or not blocks are skipped on the way.
#include <algorithm>
#include <cstring>

#include "tests/fuzz/decoder_harness.h"
#include "tests/golden/goldens.h"

namespace riffle::model {
namespace {

uint64_t matches(const Reader& reader, const std::string& condition) {
  const auto query = made(riffle_query_destroy, riffle_query_create, reader.get());
  must(riffle_query_where(query.get(), condition.c_str()));
  uint64_t count = 0;
  must(riffle_query_count(query.get(), &count));
  insist(count_rows(riffle_query_rows, query.get()) == count);
  return count;
}

void compare_highest(const Reader& reader, const char* expression) {
  const auto query = reader.query(4);
  const auto moments =
      made(riffle_cursor_close, riffle_query_moments, query.get(), &expression, 1, nullptr);
  must(riffle_query_fields(query.get(), &expression, 1));
  const auto top = made(riffle_cursor_close, riffle_query_top_by, query.get(), expression, 1, 0);
  insist(next_batch(moments) == 1);
  const bool has_number = std::memcmp(column_of(moments, 1), column_of(moments, 5), 8) != 0;
  insist(next_batch(top) == (has_number ? 1 : 0));
  const riffle_type type = type_of_column(top, 0);
  insist(!has_number ||
         number_at(type, column_of(top, 0)) == number_at(type, column_of(moments, 4)));
}

void exercise(const std::string& condition) {
  static const Reader reader(RIFFLE_GOLDEN_FOLDER "/columns.riffle", "threads=1 memory=4MiB");
  static const uint64_t all = matches(reader, "flag >= 0");
  const Outcome outcome = outcome_of([&] {
    insist(matches(reader, condition) + matches(reader, "not (" + condition + ")") == all);
  });
  for (const riffle_status status :
       {outcome.status, outcome_of([&] { compare_highest(reader, condition.c_str()); }).status}) {
    insist(status == RIFFLE_OK || status == RIFFLE_INVALID_ARGUMENT || status == RIFFLE_NOT_FOUND);
  }
}

}  // namespace
}  // namespace riffle::model

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  riffle::model::exercise({data, std::find(data, data + size, 0)});
  return 0;
}
