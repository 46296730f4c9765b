// The commands of `riffle` and their arguments. A command throws on failure.
#pragma once

#include "apps/riffle/lists/id_list.h"
#include "apps/riffle/question.h"
#include "apps/terminal/usage.h"

namespace riffle::cli {

struct InfoArguments {
  std::string dataset;
  bool json = false;
};

struct Shard {
  uint64_t index = 0;
  uint64_t count = 0;
};

struct QueryArguments : QuestionArguments {
  bool count = false;
  bool unordered = false;
  std::optional<uint64_t> limit;
  std::optional<Shard> shard;
  std::optional<std::string> batch;
};

struct TopArguments : QuestionArguments {
  uint64_t count = 0;
  std::optional<std::string> by;
  bool lowest = false;
};

struct HistArguments : QuestionArguments {
  std::optional<std::string> field;
  std::vector<std::optional<uint64_t>> bins;
  std::optional<std::string> field_range;
  std::vector<std::string> edges;
  std::optional<std::string> log_axes;
  std::optional<std::string> weight;
  bool log = false;
  bool json = false;
  bool bars = false;
  bool density = false;
};

struct QuantileArguments : QuestionArguments {
  std::vector<double> fractions;
  std::optional<std::string> field;
  std::optional<std::string> weight;
};

struct StatsArguments : QuestionArguments {
  std::optional<std::string> summarised;
  std::optional<std::string> weight;
  bool json = false;
};

struct TrackArguments : QuestionArguments {
  std::optional<lists::IdList> ids;
  std::optional<std::string> ids_from;
};

struct VerifyArguments {
  std::string dataset;
  std::string steps = "all";
  bool rebuild_catalog = false;
};

struct DropArguments {
  std::string dataset;
  std::string steps;
};

struct DrainArguments {
  std::string stage;
};

struct CompactArguments {
  std::string dataset;
  std::string output;
  std::string steps = "all";
  std::optional<std::string> compression;
  std::optional<std::string> layout;
  std::optional<std::string> index;
  std::optional<std::string> if_exists;
  Resources resources;
};

struct ReportArguments {
  std::string dataset;
  std::string output;
};

void run_info(const InfoArguments& arguments);
void run_query(const QueryArguments& arguments);
void run_top(const TopArguments& arguments);
void run_hist(const HistArguments& arguments);
void run_quantile(const QuantileArguments& arguments);
void run_stats(const StatsArguments& arguments);
void run_track(const TrackArguments& arguments);
void run_verify(const VerifyArguments& arguments);
void run_drop(const DropArguments& arguments);
void run_drain(const DrainArguments& arguments);
void run_compact(const CompactArguments& arguments);
void run_report(const ReportArguments& arguments);

// Runs the command that the command line names.
terminal::Reply run_command_line(int argc, const char* const* argv);

}  // namespace riffle::cli
