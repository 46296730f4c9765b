// ID lists and query batches: any bytes give a result or an Error, and a result that is written out
// cleanly reads back the same. Links riffle_lists.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "apps/riffle/lists/id_list.h"
#include "apps/riffle/lists/query_batch.h"

namespace riffle::lists {
namespace {

IdList ids_in(std::string_view text) {
  const std::array<std::string, 2> other_columns = {"step", "energy"};
  ListFile lines("input", std::string(text));
  return read_id_list(lines, "tag", other_columns);
}

std::vector<BatchQuery> queries_in(std::string_view text) {
  constexpr std::array<int64_t, 4> kSteps = {-5, 0, 100, 4000};
  ListFile lines("input", std::string(text));
  return read_query_batch(lines, kSteps);
}

template <typename Read>
auto unless_refused(Read read, std::string_view text) {
  try {
    return read(text);
  } catch (const Error&) {
    return decltype(read(text))();
  }
}

void check_ids(const IdList& list) {
  std::string clean;
  for (const int64_t id : list.negative) clean += concat(id, '\n');
  for (const uint64_t id : list.others) clean += concat(id, '\n');
  const IdList again = ids_in(clean);
  if (again.negative != list.negative || again.others != list.others) std::abort();
}

void check_queries(const std::vector<BatchQuery>& queries) {
  std::string clean;
  for (const BatchQuery& query : queries) {
    clean += concat(query.epoch, ',', query.min, ',', query.max, '\n');
  }
  const auto same = [](const BatchQuery& a, const BatchQuery& b) {
    return a.epoch == b.epoch && a.min == b.min && a.max == b.max;
  };
  if (!std::ranges::equal(queries, queries_in(clean), same)) std::abort();
}

}  // namespace
}  // namespace riffle::lists

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace riffle::lists;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  check_ids(unless_refused(ids_in, text));
  check_ids(unless_refused(parse_id_list, text));
  check_queries(unless_refused(queries_in, text));
  return 0;
}
