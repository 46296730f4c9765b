#include "apps/riffle/json_output.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "formats/base/words.h"
#include "formats/export/output_stream.h"

namespace riffle::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json element(const api::Value& value, size_t index) {
  return visit_numeric(value.type, [&]<typename T>(T) -> Json {
    const T number = static_cast<const T*>(value.data)[index];
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(number)) return "NaN";
      if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
      // An f32 keeps the digits that it has in CSV: 0.1, not 0.10000000149011612.
      return parse_number<double>(concat(number)).value_or(number);
    } else {
      return number;
    }
  });
}

Json elements(const api::Value& value) {
  Json list = Json::array();
  for (size_t i = 0; i < value.count; ++i) list.push_back(element(value, i));
  return list;
}

// Some of a list's elements, to be joined with others.
std::string without_brackets(const api::Value& value) {
  const std::string list = dump(elements(value));
  return list.substr(1, list.size() - 2);
}

// Adds each value to `object`: a text as a string, one number as itself, and others as a list.
Json with_values(Json object, const api::Values& values) {
  for (const std::string& name : values.names()) {
    const api::Value value = values.value(name.c_str());
    if (value.type == RIFFLE_TEXT) {
      object[name] = std::string(static_cast<const char*>(value.data), value.count);
    } else {
      object[name] = value.count == 1 ? element(value, 0) : elements(value);
    }
  }
  return object;
}

Json describe_step(const api::Dataset& dataset, int64_t number, Json step) {
  const api::Values info = dataset.step_info(number);
  step["key_min"] = nullptr;
  step["key_max"] = nullptr;
  step = with_values(std::move(step), info);
  // These stay lists even if they have only one element.
  for (const char* name : {"owner_records", "cuts"}) {
    step[name] = info.has(name) ? elements(info.value(name)) : Json::array();
  }
  step["attributes"] = with_values(Json::object(), dataset.step_attributes(number));
  return step;
}

// Gives their number.
size_t write_edges(HistogramRows& histogram, size_t axis, exporting::OutputStream& out) {
  size_t count = 0;
  histogram.for_each_edges(axis, [&](std::span<const double> edges) {
    if (count > 0) out.write(",");
    out.write(without_brackets({RIFFLE_F64, edges.data(), edges.size()}));
    count += edges.size();
  });
  return count;
}

// The batch's part of the lists of lists, whose lengths are `bins`, with the brackets between them.
void write_nested(const BinBatch& batch, std::span<const size_t> bins,
                  exporting::OutputStream& out) {
  for (size_t row = 0; row < batch.counts.count;) {
    const size_t bin = batch.first_bin + row;
    if (bin > 0) {
      size_t ended = 0;
      for (size_t rest = bin; rest % bins[bins.size() - 1 - ended] == 0; ++ended) {
        rest /= bins[bins.size() - 1 - ended];
      }
      out.write(concat(std::string(ended, ']'), ',', std::string(ended, '[')));
    }
    const size_t length = std::min(batch.counts.count - row, bins.back() - bin % bins.back());
    out.write(without_brackets(batch.counts.part(row, length)));
    row += length;
  }
}

Json describe_moments(const MomentRow& row) {
  const auto number = [](double value) { return element({RIFFLE_F64, &value, 1}, 0); };
  Json step = {{"step", row.step()}, {"count", row.count()}, {"weight", number(row.weight())}};
  for (size_t i = 0; i < row.field_count(); ++i) {
    step["min"].push_back(element(row.min(i), 0));
    step["max"].push_back(element(row.max(i), 0));
    step["nan"].push_back(row.nans(i));
    step["mean"].push_back(number(row.mean(i)));
    Json covariances;
    for (size_t j = 0; j < row.field_count(); ++j)
      covariances.push_back(number(row.covariance(i, j)));
    step["covariance"].push_back(std::move(covariances));
  }
  return step;
}

}  // namespace

std::string info_json(const api::Dataset& dataset, std::string& problems) {
  const api::Values info = dataset.info();
  Json head;
  head["format_version"] = info.u64("format_version");
  head["key"] = info.text("key");
  head["id"] = info.has("id") ? Json(info.text("id")) : Json();
  for (const auto& [name, type, unit] : dataset.fields()) {
    head["fields"].push_back({{"name", name}, {"type", type_name(type)}, {"unit", unit}});
  }
  head["attributes"] = with_values(Json::object(), dataset.attributes());

  const std::vector<int64_t> numbers = info.numbers<int64_t>("steps");
  const auto describe = [&](size_t i) {
    Json step = {{"step", numbers[i]},
                 {"time", element(info.value("times"), i)},
                 {"records", element(info.value("records"), i)}};
    try {
      return describe_step(dataset, numbers[i], step);
    } catch (const Error& error) {
      problems += concat(error.what(), '\n');
      step["error"] = error.what();
      return step;
    }
  };
  // Each step becomes a line of text at once, which takes less memory than its JSON tree.
  std::string text = dump(head);
  text.pop_back();
  text += ",\"steps\":[";
  for (size_t i = 0; i < numbers.size(); ++i) {
    text += concat(i > 0 ? ",\n" : "\n", dump(describe(i)));
  }
  return text + "\n]}\n";
}

void print_histogram_json(HistogramRows& histogram) {
  auto out = exporting::OutputStream::standard_output();
  const size_t axes = histogram.axis_count();
  Json names;
  for (size_t axis = 0; axis < axes; ++axis) names.push_back(histogram.field(axis).name);
  out.write(axes == 1 ? concat(R"({"field":)", dump(names[0]), R"(,"edges":)")
                      : concat(R"({"fields":)", dump(names), R"(,"edges":[)"));
  std::vector<size_t> bins(axes);
  for (size_t axis = 0; axis < axes; ++axis) {
    out.write(axis > 0 ? ",[" : "[");
    bins[axis] = write_edges(histogram, axis, out) - 1;
    out.write("]");
  }

  out.write(axes == 1 ? R"(,"steps":[)" : R"(],"steps":[)");
  const char* separator = "\n";
  histogram.for_each_batch([&](const BinBatch& batch) {
    if (batch.starts_step()) {
      out.write(concat(std::exchange(separator, ",\n"), R"({"step":)", *batch.steps,
                       R"(,"counts":)", std::string(axes, '[')));
    }
    if (!batch.ends_step()) return write_nested(batch, bins, out);
    out.write(std::string(axes, ']'));
    for (size_t i = 0; i < batch.counts.count; ++i) {
      out.write(concat(",\"", histogram.unbinned()[i], "\":", dump(element(batch.counts, i))));
    }
    out.write("}");
  });
  out.write("\n]}\n");
  out.flush();
}

void print_moments_json(const MomentRow& row, FunctionRef<size_t()> next_step) {
  auto out = exporting::OutputStream::standard_output();
  Json names;
  for (size_t i = 0; i < row.field_count(); ++i) names.push_back(row.field(i).name);
  out.write(concat(R"({"fields":)", dump(names), R"(,"steps":[)"));
  for (const char* separator = "\n"; next_step() > 0; separator = ",\n") {
    out.write(separator + dump(describe_moments(row)));
  }
  out.write("\n]}\n");
  out.flush();
}

std::string explain_json(const std::map<std::string, uint64_t>& counters,
                         const std::vector<std::string>& plan, double seconds) {
  Json line;
  for (const auto& [name, count] : counters) line[name] = count;
  line["seconds"] = seconds;
  line["plan"] = plan;
  return dump(line) + '\n';
}

}  // namespace riffle::cli
