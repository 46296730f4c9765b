// Puts every kind of query to a dataset through the C API, and compares each answer with what brute
// force over the model's records gives. A refusal is thrown as Refusal, a wrong answer as Wrong.
#pragma once

#include <map>
#include <span>

#include "riffle/read.h"
#include "tests/model/calls.h"

namespace riffle::model {

struct Wrong : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw Wrong(otherwise);
}

class Reader {
 public:
  explicit Reader(const std::string& path, const std::string& settings = "threads=1");

  riffle_dataset* get() const { return dataset_.get(); }
  std::vector<int64_t> steps() const;
  Handle<riffle_values> step_info(int64_t step) const;
  uint64_t fact(int64_t step, const char* name) const;
  Handle<riffle_query> query(int64_t step) const;

 private:
  Handle<riffle_dataset> dataset_;
};

// A step, and the records that it should hold.
struct Subject {
  const Reader& reader;
  int64_t step;
  const Records& records;
};

// Rows are compared whole and as they arrive, so a wrong one is noticed even if a refusal follows.
using Question = void (*)(const Subject&, Random&);
void ask_for_everything(const Subject& subject, Random& random);
// One of many kinds, on random expressions.
void ask_for_an_analysis(const Subject& subject, Random& random);
// The same on one field that mixtures may give a further index, within a band of it.
void ask_about_a_field(const Subject& subject, Random& random);
std::span<const Question> all_questions();

size_t next_batch(const Handle<riffle_cursor>& cursor);
riffle_type type_of_column(const Handle<riffle_cursor>& cursor, size_t index);
const char* column_of(const Handle<riffle_cursor>& cursor, size_t index);

// Reads the cursor that run(arguments..., &cursor) gives to its end.
template <typename Run, typename... Arguments>
uint64_t count_rows(Run run, Arguments... arguments) {
  const auto cursor = made(riffle_cursor_close, run, arguments...);
  uint64_t total = 0;
  while (const size_t rows = next_batch(cursor)) total += rows;
  return total;
}

// The serial numbers of a query's rows.
std::vector<uint32_t> serials_of(riffle_query* query, const Records& records);

using Contents = std::map<int64_t, Recipe>;

// The dataset has just these steps, passes riffle_verify, and answers each question rightly.
void check_dataset(const std::string& path, const RecordType& type, const Contents& contents,
                   std::span<const Question> questions = all_questions());
// The same, asking only for all records.
void check_records(const std::string& path, const RecordType& type, const Contents& contents);

}  // namespace riffle::model
