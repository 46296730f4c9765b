#include "bench/read/questions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/harness/key_sort.h"

namespace riffle::bench {

Questions::Questions(const Trace& trace) : trace_(trace), order_(trace.count()) {
  const KeyedSchema& schema = trace.schema();
  Buffer scratch(order_.size() * key_sort_memory(schema));
  sort_by_key(schema, trace.records().data(), order_, nullptr, scratch);
  const KeyRange numbers = comparable_keys(schema.key_field().type);
  while (!order_.empty() && !numbers.contains(key_in(schema, trace.record(order_.back())))) {
    order_.pop_back();
  }
  if (order_.empty()) fail(RIFFLE_INVALID_ARGUMENT, "the trace has no key that is a number");
}

Question Questions::range(double share, uint64_t number) const {
  const KeyedSchema& schema = trace_.schema();
  const size_t count = std::max<size_t>(1, std::llround(share * order_.size()));
  const double place = std::fmod((number + 1) * std::numbers::phi, 1);
  const auto first = static_cast<size_t>(place * (order_.size() - count));
  Question question;
  question.keys = {key_in(schema, trace_.record(order_[first])),
                   key_in(schema, trace_.record(order_[first + count - 1]))};

  const Field& key = schema.key_field();
  visit_numeric(key.type, [&]<typename T>(T) {
    const Bytes records = trace_.records();
    const size_t size = schema.record_size();
    for (size_t at = 0; at < records.size(); at += size) {
      if (question.keys.contains(key_at<T>(&records[at + key.offset]))) {
        question.answer.add_records(schema, records.subspan(at, size));
      }
    }
  });
  return question;
}

Question Questions::ids(size_t count, uint64_t number) const {
  const KeyedSchema& schema = trace_.schema();
  if (!schema.id) fail(RIFFLE_INVALID_ARGUMENT, "the trace has no id to track");
  const Field& id = *schema.id_field();
  const size_t rows = trace_.count();
  Question question;
  count = std::min(count, rows);
  for (size_t i = 0; i < count; ++i) {
    // One record from each of `count` equal stretches.
    const synthetic::Interval stretch = synthetic::Share{i, count}.of(rows);
    const size_t row = stretch.begin + mix_bits(mix_bits(number + 1) + i) % stretch.size();
    question.ids.push_back(id_at(id, trace_.record(row)));
  }
  std::vector<uint64_t>& ids = question.ids;
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());

  const Bytes records = trace_.records();
  for (size_t at = 0; at < records.size(); at += schema.record_size()) {
    if (std::ranges::binary_search(ids, id_at(id, &records[at]))) {
      question.answer.add_records(schema, records.subspan(at, schema.record_size()));
    }
  }
  return question;
}

}  // namespace riffle::bench
