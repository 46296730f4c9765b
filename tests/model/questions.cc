#include "tests/model/questions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <functional>

namespace riffle::model {
namespace {

using Serials = std::vector<uint32_t>;
using Filter = std::function<bool(uint32_t)>;

bool before(Number a, Number b) { return std::isnan(b) ? !std::isnan(a) : a < b; }

template <typename Run, typename... Arguments>
Handle<riffle_cursor> cursor_of(Run run, Arguments... arguments) {
  return made(riffle_cursor_close, run, arguments...);
}

// Each row must be one of the records, bit for bit, and none may come twice.
Serials drain(const Handle<riffle_cursor>& cursor, const Records& records) {
  Serials serials;
  std::vector<bool> seen(records.size());
  while (const size_t rows = next_batch(cursor)) {
    const size_t first = serials.size();
    serials.resize(first + rows);
    std::memcpy(&serials[first], column_of(cursor, 1 + kSerial), rows * sizeof(uint32_t));
    for (const uint32_t serial : std::span(serials).subspan(first)) {
      require(serial < records.size(), "a row was never written");
      require(!seen[serial], "a row came twice");
      seen[serial] = true;
    }
    for (size_t field = 0; field < records.fields().size(); ++field) {
      const char* column = column_of(cursor, 1 + field);
      const size_t size = records.fields()[field].size;
      for (size_t row = 0; row < rows; ++row) {
        require(
            std::memcmp(column + row * size, records.at(serials[first + row], field), size) == 0,
            "a row differs from its record");
      }
    }
  }
  return serials;
}

size_t count_matches(const Records& records, const Filter& matches) {
  size_t count = 0;
  for (uint32_t serial = 0; serial < records.size(); ++serial) count += matches(serial) ? 1 : 0;
  return count;
}

void require_exactly(const Serials& serials, const Records& records, const Filter& matches) {
  require(std::all_of(serials.begin(), serials.end(), matches), "a row does not match the query");
  require(serials.size() == count_matches(records, matches), "rows are missing");
}

void check_rows(riffle_query* query, const Records& records, const Filter& matches) {
  const Serials serials = serials_of(query, records);
  require_exactly(serials, records, matches);
  const auto by_key = [&](uint32_t a, uint32_t b) {
    return before(records.key(a), records.key(b));
  };
  require(std::is_sorted(serials.begin(), serials.end(), by_key), "rows are out of order");
}

// Bounds the query by the keys of two records, either of which may be left out.
Filter choose_range(riffle_query* query, const Records& records, Random& random) {
  std::array<const void*, 2> bounds{};
  std::array<Number, 2> ends{-HUGE_VALL, HUGE_VALL};
  for (size_t end = 0; end < 2 && records.size() > 0; ++end) {
    const size_t serial = random.below(records.size());
    if (std::isnan(records.key(serial)) || random.below(5) == 0) continue;
    bounds[end] = records.at(serial, kKey);
    ends[end] = records.key(serial);
  }
  if (ends[0] > ends[1]) {
    std::swap(bounds[0], bounds[1]);
    std::swap(ends[0], ends[1]);
  }
  if (bounds[0] == nullptr && bounds[1] == nullptr) return [](uint32_t) { return true; };
  std::array<uint64_t, 2> aligned{};
  for (size_t end = 0; end < 2; ++end) {
    if (bounds[end] == nullptr) continue;
    bounds[end] = std::memcpy(&aligned[end], bounds[end], records.fields()[kKey].size);
  }
  must(riffle_query_bounds(query, records.type().key, bounds[0], bounds[1]));
  return [&records, ends](uint32_t serial) {
    return ends[0] <= records.key(serial) && records.key(serial) <= ends[1];
  };
}

std::vector<Number> comparable_keys(const Records& records) {
  std::vector<Number> keys;
  for (size_t serial = 0; serial < records.size(); ++serial) {
    if (!std::isnan(records.key(serial))) keys.push_back(records.key(serial));
  }
  return keys;
}

void ask_for_a_range(const Subject& subject, Random& random) {
  const auto query = subject.reader.query(subject.step);
  check_rows(query.get(), subject.records, choose_range(query.get(), subject.records, random));
}

void ask_for_a_count(const Subject& subject, Random& random) {
  const auto query = subject.reader.query(subject.step);
  const Filter matches = choose_range(query.get(), subject.records, random);
  uint64_t count = 0;
  must(riffle_query_count(query.get(), &count));
  require(count == count_matches(subject.records, matches), "the count is wrong");
}

void ask_where(const Subject& subject, Random& random) {
  const uint64_t flag = random.below(64);
  const uint64_t least = random.below(subject.records.size() + 1);
  const std::string text =
      "flag <= " + std::to_string(flag) + " and serial >= " + std::to_string(least);
  const auto query = subject.reader.query(subject.step);
  must(riffle_query_where(query.get(), text.c_str()));
  check_rows(query.get(), subject.records, [&](uint32_t serial) {
    return subject.records.flag(serial) <= flag && serial >= least;
  });
}

void ask_for_the_top(const Subject& subject, Random& random) {
  const uint64_t wanted = 1 + random.below(50);
  const int lowest = static_cast<int>(random.below(2));
  const auto query = subject.reader.query(subject.step);
  const Serials serials =
      drain(cursor_of(riffle_query_top, query.get(), wanted, lowest), subject.records);
  std::vector<Number> keys = comparable_keys(subject.records);
  require(serials.size() == std::min<size_t>(wanted, keys.size()), "top has the wrong length");
  std::partial_sort(keys.begin(), keys.begin() + std::ssize(serials), keys.end(),
                    [lowest](Number a, Number b) { return lowest != 0 ? a < b : b < a; });
  for (size_t i = 0; i < serials.size(); ++i) {
    require(subject.records.key(serials[i]) == keys[i], "top has a wrong row");
  }
}

void ask_for_a_quantile(const Subject& subject, Random& random) {
  constexpr uint64_t kParts = 64;
  const uint64_t parts = 1 + random.below(kParts);
  const double fraction = static_cast<double>(parts) / kParts;
  const auto query = subject.reader.query(subject.step);
  const auto cursor = cursor_of(riffle_query_quantiles, query.get(), &fraction, size_t{1});
  std::vector<Number> keys = comparable_keys(subject.records);
  require(next_batch(cursor) == (keys.empty() ? 0 : 1), "the number of quantiles is wrong");
  if (keys.empty()) return;
  const auto wanted = keys.begin() + static_cast<ptrdiff_t>((parts * keys.size() - 1) / kParts);
  std::nth_element(keys.begin(), wanted, keys.end());
  require(number_at(subject.records.type().key, column_of(cursor, 2)) == *wanted,
          "the quantile is wrong");
}

void ask_for_a_histogram(const Subject& subject, Random&) {
  const auto query = subject.reader.query(subject.step);
  const auto options = make_options("field=flag bins=4 range=0:256");
  const auto histogram =
      made(riffle_values_destroy, riffle_query_histogram, query.get(), options.get());
  std::vector<uint64_t> counts(4);
  for (size_t i = 0; i < subject.records.size(); ++i) ++counts[subject.records.flag(i) / 64];
  require(array_in<uint64_t>(histogram, "counts") == counts, "the histogram is wrong");
}

// Goldens and mixtures index the flag as their weight, or nothing.
void ask_with_weights(const Subject& subject, Random& random) {
  const Records& records = subject.records;
  const auto query = subject.reader.query(subject.step);
  const Filter matches = choose_range(query.get(), records, random);
  const auto histogram = made(riffle_values_destroy, riffle_query_histogram, query.get(),
                              make_options("weight=flag bins=8 range=0:1048576").get());
  std::vector<double> sums(8);
  std::vector<std::pair<Number, uint64_t>> weighed;
  uint64_t total = 0;
  for (uint32_t serial = 0; serial < records.size(); ++serial) {
    const Number key = records.key(serial);
    if (!matches(serial) || std::isnan(key)) continue;
    weighed.emplace_back(key, records.flag(serial));
    total += records.flag(serial);
    if (key >= 0 && key <= 1 << 20)
      sums[std::min(static_cast<int>(key) >> 17, 7)] += records.flag(serial);
  }
  require(array_in<double>(histogram, "counts") == sums, "the weighted histogram is wrong");

  const double fraction = 0.25;
  const auto cursor = cursor_of(riffle_query_quantiles_with, query.get(), &fraction, size_t{1},
                                make_options("weight=flag").get());
  require(next_batch(cursor) == (total == 0 ? 0 : 1), "the number of quantiles is wrong");
  if (total == 0) return;
  const Number quantile = number_at(records.type().key, column_of(cursor, 2));
  uint64_t below = 0;
  uint64_t at = 0;
  for (const auto& [key, weight] : weighed)
    (key < quantile ? below : at) += key <= quantile ? weight : 0;
  require(4 * below < total && 4 * (below + at) >= total, "the weighted quantile is wrong");
}

void ask_for_tracks(const Subject& subject, Random& random) {
  const Records& records = subject.records;
  if (!records.type().indexed) return;
  constexpr Number kAbsent = 1000000000;
  std::vector<Number> ids{kAbsent};
  for (size_t left = records.size() == 0 ? 0 : 1 + random.below(100); left > 0; --left) {
    ids.push_back(records.id(random.below(records.size())));
  }
  std::vector<uint64_t> words;
  words.reserve(ids.size());
  for (const Number id : ids) {
    words.push_back(id < 0 ? static_cast<int64_t>(id) : static_cast<uint64_t>(id));
  }
  const bool is_signed = records.type().id == RIFFLE_I32 || records.type().id == RIFFLE_I64;
  const auto query = subject.reader.query(subject.step);
  const Serials serials =
      drain(cursor_of(riffle_query_track, query.get(), is_signed ? RIFFLE_I64 : RIFFLE_U64,
                      words.data(), words.size()),
            records);
  std::sort(ids.begin(), ids.end());
  require_exactly(serials, records, [&](uint32_t serial) {
    return std::binary_search(ids.begin(), ids.end(), records.id(serial));
  });
  const auto by_id = [&](uint32_t a, uint32_t b) { return records.id(a) < records.id(b); };
  require(std::is_sorted(serials.begin(), serials.end(), by_id), "tracks are out of order");
}

}  // namespace

Reader::Reader(const std::string& path, const std::string& settings)
    : dataset_(made(riffle_dataset_close, riffle_dataset_open, path.c_str(),
                    make_options(settings).get())) {}

std::vector<int64_t> Reader::steps() const {
  return array_in<int64_t>(made(riffle_values_destroy, riffle_dataset_info, get()), "steps");
}

Handle<riffle_values> Reader::step_info(int64_t step) const {
  return made(riffle_values_destroy, riffle_step_info, get(), step);
}

uint64_t Reader::fact(int64_t step, const char* name) const {
  return array_in<uint64_t>(step_info(step), name).at(0);
}

Handle<riffle_query> Reader::query(int64_t step) const {
  auto query = made(riffle_query_destroy, riffle_query_create, get());
  must(riffle_query_step(query.get(), step));
  return query;
}

const char* column_of(const Handle<riffle_cursor>& cursor, size_t index) {
  const void* data = nullptr;
  must(riffle_cursor_column(cursor.get(), index, &data));
  return static_cast<const char*>(data);
}

riffle_type type_of_column(const Handle<riffle_cursor>& cursor, size_t index) {
  const riffle_schema* schema = nullptr;
  riffle_type type = 0;
  must(riffle_cursor_schema(cursor.get(), &schema));
  must(riffle_schema_field(schema, index, nullptr, &type, nullptr));
  return type;
}

size_t next_batch(const Handle<riffle_cursor>& cursor) {
  size_t rows = 0;
  must(riffle_cursor_next(cursor.get(), &rows));
  return rows;
}

std::vector<uint32_t> serials_of(riffle_query* query, const Records& records) {
  return drain(cursor_of(riffle_query_rows, query), records);
}

void ask_for_everything(const Subject& subject, Random&) {
  check_rows(subject.reader.query(subject.step).get(), subject.records,
             [](uint32_t) { return true; });
}

std::span<const Question> all_questions() {
  static constexpr std::array kQuestions{
      ask_for_everything, ask_for_a_range,    ask_for_a_count,     ask_where,
      ask_for_the_top,    ask_for_a_quantile, ask_for_a_histogram, ask_with_weights,
      ask_for_tracks,     ask_about_a_field,  ask_for_an_analysis};
  return kQuestions;
}

void check_dataset(const std::string& path, const RecordType& type, const Contents& contents,
                   std::span<const Question> questions) {
  must(riffle_verify(path.c_str(), nullptr, nullptr, nullptr, nullptr));
  const Reader reader(path);
  // On so few records, the planner would mostly scan.
  const Reader by_index(path, "threads=1 plan=index");
  require(reader.steps().size() == contents.size(), "the number of steps is wrong");
  for (const auto& [step, recipe] : contents) {
    const Records records(type, recipe);
    Random random(recipe.seed);
    try {
      require(reader.fact(step, "records") == recipe.count, "the number of records is wrong");
      for (const Question question : questions)
        question({random.below(4) == 0 ? reader : by_index, step, records}, random);
    } catch (const std::exception& error) {
      throw Wrong("step " + std::to_string(step) + ": " + error.what());
    }
  }
}

void check_records(const std::string& path, const RecordType& type, const Contents& contents) {
  check_dataset(path, type, contents, all_questions().first(1));
}

}  // namespace riffle::model
