// riffle-replay: writes particle files, another dataset or synthetic particles as a Riffle dataset.
#include <cstdio>

#include "apps/replay/arguments.h"
#include "apps/replay/dataset_input.h"
#include "apps/replay/dataset_paths.h"
#include "apps/replay/mpi_program.h"
#include "apps/replay/replayer.h"
#include "apps/replay/synthetic_input.h"
#include "formats/import/open_input.h"

namespace riffle::replay {
namespace {

constexpr uint64_t kDefaultRecords = uint64_t{1} << 20;

void tell(const importing::Team& team, const std::string& message) {
  if (team.share().rank == 0) std::fprintf(stderr, "%s: %s\n", kProgramName, message.c_str());
}

std::unique_ptr<importing::Input> open_input(const Arguments& arguments,
                                             const importing::Team& team) {
  if (!arguments.shape) {
    return is_dataset_input(arguments.input.paths, arguments.output, team)
               ? open_dataset(arguments.input, team)
               : importing::open_input(arguments.input, team);
  }
  synthetic::Trace trace{*arguments.shape, arguments.records.value_or(kDefaultRecords)};
  trace.seed = arguments.seed.value_or(trace.seed);
  std::unique_ptr<importing::Input> input;
  team.agree(
      [&] { input = open_synthetic(trace, arguments.steps.value_or(1), arguments.input.steps); });
  return input;
}

void write_steps(Replayer& replayer, const importing::Contents& contents,
                 const Arguments& arguments, const importing::Team& team, ProgressLog& progress) {
  const std::string& dataset = arguments.output;
  std::vector<std::string> losses;
  std::vector<int64_t> written;
  for (size_t i = 0; i < contents.steps.size(); ++i) {
    const int64_t number = contents.steps[i].number;
    Replayer::Outcome outcome;
    try {
      outcome = replayer.write_step(i);
    } catch (const Error& error) {
      // Only the writer knows which of the steps that it took are committed, and it says so.
      fail(error.status(), error.what(),
           arguments.is_async ? "" : complete_steps(written, dataset));
    }
    for (const std::string& note : outcome.notes) tell(team, "note: " + note);
    if (outcome.damage.empty()) {
      written.push_back(number);
    } else {
      losses.push_back(concat("step ", number, " is left out: ", outcome.damage));
    }
  }
  replayer.close();
  if (!written.empty() || losses.empty()) progress.finish(dataset);

  losses.insert(losses.end(), contents.losses.begin(), contents.losses.end());
  if (losses.empty()) return;
  fail(RIFFLE_DAMAGED, losses.front(),
       losses.size() > 1 ? concat(" (and ", losses.size() - 1, " more like this)") : "",
       complete_steps(written, dataset));
}

void replay(Arguments arguments, const importing::Team& team) {
  arguments.input.appended_to = follow_dataset(arguments.output, arguments.writer_options, team);
  const std::unique_ptr<importing::Input> input = open_input(arguments, team);
  const importing::Contents& contents = input->contents();
  ProgressLog progress(contents, team.share().ranks, team.share().rank == 0 && !arguments.quiet);
  Replayer replayer(*input, arguments, team, progress);
  for (const std::string& note : contents.notes) tell(team, "note: " + note);
  if (arguments.writer_options.contains("steps_per_commit") && !arguments.is_async) {
    tell(team, "note: steps share a commit only with --async");
  }
  const bool defines_energy =
      std::ranges::count(arguments.definitions, "energy", &Definition::name) > 0;
  if (!contents.why_no_energy.empty() && !defines_energy) {
    tell(team, "note: there is no field 'energy': " + contents.why_no_energy);
  }
  write_steps(replayer, contents, arguments, team, progress);
}

terminal::Reply run(int argc, const char* const* argv, const importing::Team& team) {
  return run_command_line(argc, argv, [&](const Arguments& arguments) { replay(arguments, team); });
}

}  // namespace
}  // namespace riffle::replay

int main(int argc, char** argv) {
  return riffle::replay::run_mpi_program(riffle::replay::kProgramName, argc, argv,
                                         riffle::replay::run);
}
