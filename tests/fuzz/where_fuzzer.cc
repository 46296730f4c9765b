// Where-expressions: any text is refused, or divides a golden dataset's records between itself and
// its negation. A wrong range of keys, or a wrong verdict on a zone, would lose some.
#include <algorithm>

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

void exercise(const std::string& condition) {
  static const Reader reader(RIFFLE_GOLDEN_FOLDER "/columns.riffle", "threads=1 memory=4MiB");
  static const uint64_t all = matches(reader, "flag >= 0");
  const Outcome outcome = outcome_of([&] {
    insist(matches(reader, condition) + matches(reader, "not (" + condition + ")") == all);
  });
  insist(outcome.status == RIFFLE_OK || outcome.status == RIFFLE_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace riffle::model

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  riffle::model::exercise({data, std::find(data, data + size, 0)});
  return 0;
}
