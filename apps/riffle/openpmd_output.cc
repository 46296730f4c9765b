#include "apps/riffle/openpmd_output.h"

#include <utility>

#include "apps/riffle/console.h"

namespace riffle::cli {
namespace {

Values copy_of(const api::Values& values) {
  Values copy;
  for (const std::string& name : values.names()) {
    const api::Value value = values.value(name.c_str());
    copy.set(name, value.type, value.data, value.count);
  }
  return copy;
}

std::string text_if_any(const api::Values& values, const char* name) {
  return values.has(name) ? values.text(name) : "";
}

}  // namespace

std::unique_ptr<exporting::TableWriter> open_openpmd_output(
    const QuestionArguments& arguments, const api::Dataset& dataset, const api::Query& query,
    const std::vector<exporting::Column>& columns) {
  const api::Values chosen = api::values_of(riffle_query_info, query.get());
  const api::Values info = dataset.info();
  exporting::Origin origin;
  origin.steps = chosen.numbers<int64_t>("steps");
  origin.times = chosen.numbers<double>("times");
  origin.attributes = copy_of(dataset.attributes());
  origin.riffle_version = riffle_version();
  origin.key = info.text("key");
  origin.id = text_if_any(info, "id");
  // If the step cannot be read, the query says so.
  if (!origin.steps.empty()) {
    ignore_failure(
        [&] { origin.weight = text_if_any(dataset.step_info(origin.steps.back()), "weight"); });
  }
  origin.step_attributes = [&dataset, skips = arguments.skip_damaged](int64_t step) {
    try {
      return copy_of(dataset.step_attributes(step));
    } catch (const Error& error) {
      if (!skips || error.status() != RIFFLE_DAMAGED) throw;
      return Values();
    }
  };
  return exporting::open_openpmd(arguments.output, columns, std::move(origin), arguments.openpmd,
                                 [](const std::string& note) { tell(printable(note)); });
}

}  // namespace riffle::cli
