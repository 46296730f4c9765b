#include "apps/riffle/report/report.h"

#include <cmath>
#include <initializer_list>

#include "apps/riffle/plot/markup.h"
#include "apps/riffle/plot/style.h"
#include "apps/riffle/report/figures.h"
#include "apps/riffle/report/style.h"
#include "apps/terminal/quantities.h"
#include "formats/export/output_stream.h"
#include "formats/export/staged_file.h"

namespace riffle {
namespace report {
namespace {

using plot::element;
using terminal::format_bytes;
using terminal::format_count;

std::string ratio(double value) {
  return std::isnan(value) ? "–" : terminal::format_fixed(value, 3);
}

std::string number(double value) {
  return std::isnan(value) ? "–" : terminal::format_significant(value, 5);
}

std::string header(const std::string& path, const History& history) {
  const auto tile = [](const char* name, const std::string& value) {
    return concat("<div>", element("dt", name), element("dd", value), "</div>");
  };
  std::string about = "Key: " + history.key.name;
  if (!history.id.empty()) about += " · ID: " + history.id;
  for (const std::string& precision : history.precisions) about += " · Rounded: " + precision;
  const bool routed = !history.owner_records.empty();
  return concat("<header>", element("h1", path), element("p", about), "\n<dl>",
                tile("steps", format_count(history.steps.size())),
                tile("records", format_count(history.total(&StepFacts::records))),
                tile("ranks, at most", format_count(history.most_ranks)),
                tile("stored", format_bytes(history.total(&StepFacts::stored_bytes))),
                tile("shuffled", format_bytes(history.total(&StepFacts::shuffled_bytes))),
                tile("fullest owner ÷ mean",
                     ratio(routed ? history.steps[history.least_balanced].fullest : kMissing)),
                "</dl></header>\n");
}

std::string section(const char* title, const std::string& figures) {
  return concat(element("h2", title), "\n<section>\n", figures, "</section>\n");
}

std::string row(const char* tag, std::initializer_list<std::string> cells) {
  std::string html = "<tr>";
  for (const std::string& cell : cells) html += element(tag, cell);
  return html + "</tr>\n";
}

// A long table starts folded.
std::string table(const char* name, const std::string& title, size_t length,
                  const std::string& rows) {
  return concat("<details id='", name, length <= 20 ? "' open=''>" : "'>",
                element("summary", title), "<table>\n", rows, "</table></details>\n");
}

std::string step_table(const History& history) {
  std::string rows =
      row("th", {"step", "time", "records", "lowest key", "highest key", "ranks", "placement",
                 "rounds", "new tables", "unrouted", "fullest ÷ mean", "shuffled", "stored"});
  for (const StepFacts& step : history.steps) {
    rows += row("td", {concat(step.step), number(step.time), format_count(step.records),
                       number(step.key_min), number(step.key_max), format_count(step.ranks),
                       step.placement, format_count(step.rounds), format_count(step.renegotiations),
                       format_count(step.unrouted_records), ratio(step.fullest),
                       format_bytes(step.shuffled_bytes), format_bytes(step.stored_bytes)});
  }
  return table("steps", terminal::counted(history.steps.size(), "step"), history.steps.size(),
               rows);
}

std::string field_table(const History& history) {
  std::string rows = row("th", {"name", "type", "unit"});
  for (const api::Field& field : history.fields) {
    rows += row("td", {field.name, type_name(field.type), field.unit});
  }
  return table("fields", terminal::counted(history.fields.size(), "field"), history.fields.size(),
               rows);
}

std::string page(const std::string& path) {
  const api::Dataset dataset(path);
  const History history(dataset);
  std::string body = element("p", "The dataset has no steps yet.");
  if (!history.steps.empty()) {
    body = concat(section("Keys", key_figures(history, measure_spectrum(dataset, history))),
                  section("Owner balance", balance_figures(history)),
                  section("Bytes shuffled and stored", byte_figures(history)),
                  element("h2", "Details"), step_table(history));
  }
  return concat(
      "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'/>\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'/>\n"
      "<meta http-equiv='Content-Security-Policy'"
      " content=\"default-src 'none'; style-src 'unsafe-inline'\"/>\n",
      element("title", path + " · Riffle report"), "\n<style>", kStyle, plot::kChartStyle,
      "</style></head>\n<body>\n", header(path, history), body, field_table(history),
      element("footer", concat("Made by Riffle ", riffle_version(), '.')), "\n</body></html>\n");
}

}  // namespace
}  // namespace report

void write_report(const std::string& dataset_path, const std::string& output_path) {
  // The file comes first, so that a wrong path fails before the dataset is read.
  exporting::StagedFile file(output_path);
  exporting::OutputStream stream(file.descriptor(), output_path);
  stream.write(report::page(dataset_path));
  stream.flush();
  file.commit();
}

}  // namespace riffle
