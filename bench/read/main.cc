// Times each contender as it answers the same questions, checks every answer against the trace, and
// prints a line of JSON for each run.
#include "bench/harness/program.h"
#include "bench/read/contender.h"
#include "bench/read/questions.h"

namespace riffle::bench {
namespace {

constexpr size_t kManyIds = 100'000;

struct ReadArguments {
  TraceOptions trace;
  ReadRoster roster = read_roster();
  std::string directory;
  std::vector<std::string> questions{"count", "fetch"};
  std::vector<std::string> caches{"warm", "cold"};
  std::vector<double> percents{0.001, 0.01, 0.1, 1, 10};
  uint64_t ranges = 3;
  uint64_t round = 0;
};

void add_options(CLI::App& command, ReadArguments& arguments) {
  add_option(command, "-d,--directory", "DIR", into(arguments.directory), "Where they wrote")
      ->required();
  add_contenders_option(command, arguments.roster.chosen());
  std::vector<std::string> questions{"count", "fetch", "one-id", "many-ids"};
  questions.insert(questions.end(), kAnalysisNames.begin(), kAnalysisNames.end());
  add_option(command, "--questions", "A,B", choose_from(questions, arguments.questions),
             "Of count, fetch, one-id, many-ids, spectrum, moments, phase-space, band and box "
             "(default: count,fetch)");
  add_option(command, "--caches", "A,B", choose_from(arguments.caches, arguments.caches),
             "Of warm and cold (default: both)");
  add_option(
      command, "--percents", "P,Q",
      [&arguments](const std::string& list) {
        arguments.percents.clear();
        for (const std::string& word : split_list(list)) {
          const double percent = parse_number<double>(word).value_or(0);
          if (!(percent > 0 && percent <= 100)) {
            fail(RIFFLE_INVALID_ARGUMENT, "'", word, "' is not a number above 0 and up to 100");
          }
          arguments.percents.push_back(percent);
        }
      },
      "The shares of the records in a range (default: 0.001,0.01,0.1,1,10)");
  add_option(command, "--ranges", "N", into(arguments.ranges),
             "Questions of each size; only the first is also asked cold (default: 3)");
  add_option(command, "--round", "N", into(arguments.round),
             "Each round has other ranges (default: 0)");
  add_trace_options(command, arguments.trace);
  add_example(command, "Wide fetches",
              "riffle-bench-read -d scratch -c pointer,compacted --percents 1");
}

class ReadBenchmark {
 public:
  explicit ReadBenchmark(const ReadArguments& arguments)
      : arguments_(arguments), trace_(arguments.trace, {0, 1}), questions_(trace_) {
    for (const std::string& name : arguments.roster.chosen()) {
      contenders_.emplace_back(name, arguments.roster.make(name, {trace_, arguments.directory}));
      contenders_.back().second->open();
    }
    sync_file_system(arguments.directory);
  }

  void run() {
    std::vector<Trial> trials;
    for (uint64_t i = 0; i < arguments_.ranges; ++i) add_trials(i, trials);
    for (const std::string& cache : arguments_.caches) {
      for (const Trial& trial : trials) {
        if (cache == "cold" && !trial.also_cold) continue;
        for (auto& [name, contender] : contenders_) {
          if (trial.analysis ? contender->analyses()
                             : trial.question.ids.empty() || contender->tracks()) {
            measure(name, *contender, trial, cache);
          }
        }
      }
    }
  }

 private:
  struct Trial {
    std::string kind;
    double percent;
    bool also_cold;
    Question question;
    std::optional<Analysis> analysis = std::nullopt;  // in place of the question
  };

  void add_trials(uint64_t index, std::vector<Trial>& trials) const {
    const uint64_t number = arguments_.round * arguments_.ranges + index;
    std::map<double, Question> ranges;
    for (const std::string& kind : arguments_.questions) {
      if (kind == "one-id" || kind == "many-ids") {
        const size_t count = kind == "one-id" ? 1 : kManyIds;
        trials.push_back({kind, 0, index == 0, questions_.ids(count, number)});
        continue;
      }
      if (const auto* name = std::ranges::find(kAnalysisNames, kind);
          name != kAnalysisNames.end()) {
        const auto asked = static_cast<AnalysisKind>(name - kAnalysisNames.begin());
        trials.push_back({kind, 0, index == 0, {}, Analysis(trace_, asked, number)});
        continue;
      }
      for (const double percent : arguments_.percents) {
        if (!ranges.contains(percent)) ranges[percent] = questions_.range(percent / 100, number);
        trials.push_back({kind, percent, index == 0, ranges[percent]});
      }
    }
  }

  // Fails for a wrong answer.
  static void ask(ReadContender& contender, const Trial& trial, Delivery delivery,
                  std::string_view who) {
    if (trial.analysis) return trial.analysis->expect(contender.analyse(*trial.analysis), who);
    const Question& question = trial.question;
    const Digest count{question.answer.rows, 0};
    if (trial.kind == "count") return Digest{contender.count(question.keys), 0}.expect(count, who);
    const Digest found = trial.kind == "fetch" ? contender.fetch(question.keys, delivery)
                                               : contender.track(question.ids, delivery);
    found.expect(delivery == Delivery::counted ? count : question.answer, who);
  }

  void measure(const std::string& name, ReadContender& contender, const Trial& trial,
               const std::string& cache) const {
    const std::string who = concat(name, ", asked for ", trial.kind, ",");
    // The run that is checksummed is also the one that warms the caches.
    ask(contender, trial, Delivery::checksummed, who);
    if (cache == "cold") {
      contender.open();
      evict(contender.path());
    }
    const double seconds = seconds_of([&] { ask(contender, trial, Delivery::counted, who); });

    Sample sample;
    sample.label("contender", name)
        .label("question", trial.kind)
        .label("cache", cache)
        .number("percent", trial.percent)
        .number("seconds", seconds)
        .number("rows", trial.question.answer.rows);
    contender.describe(sample);
    sample.print();
  }

  const ReadArguments& arguments_;
  Trace trace_;
  Questions questions_;
  std::vector<std::pair<std::string, std::unique_ptr<ReadContender>>> contenders_;
};

}  // namespace

std::string ReadSetting::written_by(std::string_view writer) const {
  std::string path = output_of(directory, writer);
  if (!exists(path)) {
    fail(RIFFLE_NOT_FOUND, path, " is missing; first run the write benchmark with -c ", writer,
         " --keep");
  }
  return path;
}

std::string ReadSetting::derived(std::string_view name,
                                 const std::function<void(const std::string&)>& make) const {
  std::string path = output_of(directory, name);
  if (exists(path)) return path;
  const std::string unfinished = output_of(directory, "unfinished");
  remove_tree(unfinished);
  make_directories(unfinished);
  make(unfinished);
  rename_path(unfinished, path);
  return path;
}

}  // namespace riffle::bench

int main(int argc, char** argv) {
  using namespace riffle::bench;
  ReadArguments arguments;
  riffle::terminal::Program program(program_invocation_short_name,
                                    "Time queries on what the write benchmarks left with --keep. "
                                    "Give it the same records as them.");
  add_options(program, arguments);
  program.callback([&arguments] { ReadBenchmark(arguments).run(); });
  return run_program(program, argc, argv);
}
