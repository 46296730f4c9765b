// `riffle top` and `riffle quantile`: records and keys by their rank in a step.
#include "apps/riffle/commands.h"
#include "apps/riffle/question.h"
#include "formats/base/words.h"

namespace riffle::cli {
namespace {

struct TopArguments : QuestionArguments {
  uint64_t count = 0;
  bool lowest = false;
};

void run_top(const TopArguments& arguments) {
  Question question(arguments);
  question.write_rows(question.query().top(arguments.count, arguments.lowest));
  question.conclude();
}

struct QuantileArguments : QuestionArguments {
  std::vector<double> fractions;
};

void add_fraction(std::vector<double>& fractions, const std::string& text) {
  const std::optional<double> fraction = parse_number<double>(text);
  if (!fraction || !(*fraction >= 0 && *fraction <= 1)) {
    throw terminal::UsageError(concat("'", text, "' is not a fraction from 0 to 1, such as 0.99"));
  }
  fractions.push_back(*fraction);
}

void run_quantile(const QuantileArguments& arguments) {
  Question question(arguments);
  question.write_rows(question.query().quantiles(arguments.fractions));
  question.conclude();
}

}  // namespace

terminal::Command top_command() {
  terminal::Command command("top", "Print each step's records with the highest keys");
  TopArguments& arguments = arguments_for(command, run_top);
  command.option("-n", "K", terminal::into(arguments.count), "Records for each step").required();
  command.flag("--lowest", arguments.lowest, "Take the lowest keys, ascending");
  arguments.add_steps_and_filter(command);
  arguments.add_key_range(command);
  arguments.add_fields(command);
  arguments.add_output(command);
  arguments.add_last_options(command);
  command.example("The 100 highest keys of the last step",
                  "riffle top run.riffle -n 100 --step last");
  command.example("Each step's lowest key among the records with x > 0",
                  "riffle top run.riffle -n 1 --lowest --where 'x > 0'");
  return command;
}

terminal::Command quantile_command() {
  terminal::Command command("quantile", "Print exact quantiles of each step's keys");
  QuantileArguments& arguments = arguments_for(command, run_quantile);
  arguments.add_steps_and_filter(command);
  const auto add = [&arguments](const std::string& text) {
    add_fraction(arguments.fractions, text);
  };
  command.argument("FRACTION", add, "From 0 to 1: q gives the ceil(qN)-th smallest of N keys")
      .required()
      .repeatable();
  arguments.add_key_range(command);
  arguments.add_output(command);
  arguments.add_last_options(command);
  command.example("The median and the 99th percentile", "riffle quantile run.riffle 0.5 0.99");
  return command;
}

}  // namespace riffle::cli
