#include "apps/terminal/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>
#include <utility>

#include "apps/terminal/quantities.h"
#include "formats/base/error.h"
#include "formats/base/words.h"

namespace riffle::terminal {
namespace {

constexpr size_t kNameColumns = 30;
constexpr size_t kHelpColumns = 68;

std::string wrapped(std::string text) {
  for (size_t start = 0; text.size() - start > kHelpColumns;) {
    const size_t blank = text.rfind(' ', start + kHelpColumns);
    if (blank == std::string::npos || blank < start) break;
    text[blank] = '\n';
    start = blank + 1;
  }
  return text;
}

// CLI11's layout, without its notes on types and counts.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() {
    column_width(kNameColumns);
    label("Positionals", "Arguments");
    label("SUBCOMMAND", "COMMAND");
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string value_name = option->get_type_name();
    return value_name.empty() ? "" : " " + value_name;
  }
};

bool is_argument(const Parameter& parameter) {
  return parameter.kind == Parameter::Kind::kArgument;
}

std::string last_name(const Parameter& parameter) {
  return parameter.names.substr(parameter.names.rfind(',') + 1);
}

// A Command, and the CLI11 objects that stand for it.
struct Binding {
  const Command* command;
  CLI::App* app;
  std::string invocation;
  std::vector<CLI::Option*> options;  // one for each parameter
};

CLI::Option* declare(const Parameter& parameter, CLI::App& app) {
  const bool must_be_named = parameter.is_required && !is_argument(parameter);
  const std::string help = wrapped(parameter.help + (must_be_named ? " (required)" : ""));
  if (parameter.kind == Parameter::Kind::kFlag) {
    return app.add_flag(parameter.names, help)->disable_flag_override()->group(parameter.heading);
  }
  CLI::Option* option = app.add_option(parameter.names, CLI::callback_t(), help);
  option->type_name(parameter.value_name)->group(parameter.heading);
  option->required(parameter.is_required)->take_all();
  if (is_argument(parameter) && parameter.is_repeatable)
    option->expected(1, -1)->allow_extra_args();
  return option;
}

Binding bind(const Command& command, CLI::App& app, std::string invocation) {
  Binding binding{&command, &app, std::move(invocation), {}};
  for (const Parameter& parameter : command.parameters) {
    binding.options.push_back(declare(parameter, app));
  }
  return binding;
}

void deliver_values(const Binding& binding) {
  for (size_t i = 0; i < binding.options.size(); ++i) {
    const Parameter& parameter = binding.command->parameters[i];
    const std::vector<std::string>& values = binding.options[i]->results();
    if (values.size() > 1 && !parameter.is_repeatable && parameter.kind != Parameter::Kind::kFlag) {
      throw UsageError(last_name(parameter) + " is given more than once");
    }
    try {
      for (const std::string& value : values) parameter.set(value);
    } catch (const std::runtime_error& error) {
      throw UsageError(concat(last_name(parameter), ": ", error.what()));
    }
  }
}

// A word that nothing claimed is the likeliest cause of whatever else CLI11 found wrong.
std::optional<std::string> complain_of_leftovers(const Binding& binding) {
  std::vector<std::string> leftovers = binding.app->remaining();
  std::erase(leftovers, "--");
  if (leftovers.empty()) return std::nullopt;

  std::vector<std::string> choices;
  if (!binding.command->subcommands.empty() && !leftovers[0].starts_with('-')) {
    for (const Command& command : binding.command->subcommands) choices.push_back(command.name);
    return concat("unknown command '", leftovers[0], "'; ", suggest(leftovers[0], choices));
  }
  for (const CLI::Option* option : binding.app->get_options()) {
    if (option->nonpositional()) choices.push_back(option->get_name());
  }
  for (const std::string& word : leftovers) {
    if (word.size() < 2 || !word.starts_with('-')) continue;
    const std::string name = word.substr(0, word.find('='));
    return concat("unknown option '", name, "'; ", suggest(name, choices));
  }
  return concat("unexpected argument '", leftovers[0], "'; put quotes around a value with blanks");
}

std::string reworded(const CLI::ParseError& error) {
  const std::string_view text = error.what();
  const size_t name_end = text.find(": 1 required ");
  if (name_end == std::string_view::npos) return error.what();
  return concat(text.substr(0, name_end), " needs a value");
}

std::string help_text(const Binding& binding) {
  const std::string& examples = binding.command->examples;
  std::string text = HelpFormatter().make_help(binding.app, binding.invocation, {});
  text = concat(trim(text), '\n');
  for (size_t gap = 0; (gap = text.find("\n\n\n")) != std::string::npos;) text.erase(gap, 1);
  return examples.empty() ? text : concat(text, "\nExamples:\n", examples);
}

}  // namespace

Setter into(std::string& target) {
  return [&target](const std::string& value) { target = value; };
}

Setter into(std::optional<std::string>& target) {
  return [&target](const std::string& value) { target = value; };
}

Setter into(std::vector<std::string>& target) {
  return [&target](const std::string& value) { target.push_back(value); };
}

Setter into(uint64_t& target) {
  return [&target](const std::string& value) { target = parse_count(value); };
}

Setter into(std::optional<uint64_t>& target) {
  return [&target](const std::string& value) { target = parse_count(value); };
}

Parameter& Parameter::required() {
  is_required = true;
  return *this;
}

Parameter& Parameter::repeatable() {
  is_repeatable = true;
  return *this;
}

Command::Command(std::string name, std::string summary)
    : name(std::move(name)), summary(std::move(summary)) {}

Parameter& Command::flag(std::string names, bool& target, std::string help) {
  const Setter raise = [&target](const std::string&) { target = true; };
  Parameter& parameter = option(std::move(names), "", raise, std::move(help));
  parameter.kind = Parameter::Kind::kFlag;
  return parameter;
}

Parameter& Command::option(std::string names, std::string value_name, Setter set,
                           std::string help) {
  parameters.push_back({Parameter::Kind::kOption, std::move(names), std::move(value_name),
                        std::move(help), std::move(set), heading});
  return parameters.back();
}

Parameter& Command::argument(std::string argument_name, Setter set, std::string help) {
  Parameter& parameter = option(std::move(argument_name), "", std::move(set), std::move(help));
  parameter.kind = Parameter::Kind::kArgument;
  return parameter;
}

void Command::section(std::string title) { heading = std::move(title); }

void Command::example(const std::string& purpose, const std::string& command_line) {
  examples += concat(examples.empty() ? "" : "\n", "  # ", purpose, "\n  ", command_line, '\n');
}

void ParsedCommandLine::print() const {
  std::fputs(text.c_str(), exit_status == 0 ? stdout : stderr);
}

std::string usage_message(const std::string& invocation, const std::string& problem) {
  return concat(invocation, ": ", problem, "\nSee '", invocation, " --help'.\n");
}

ParsedCommandLine parse_command_line(const Command& program, int argc, const char* const* argv) {
  CLI::App app(program.summary, program.name);
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", std::string(), "Print the version");
  std::vector<Binding> bindings{bind(program, app, program.name)};
  for (const Command& command : program.subcommands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary)->group("Commands");
    bindings.push_back(bind(command, *subcommand, concat(program.name, ' ', command.name)));
    app.require_subcommand(1);
  }
  if (!program.subcommands.empty() && argc > 1 && std::string_view(argv[1]) == "help") {
    const auto topic = std::ranges::find_if(bindings, [&](const Binding& binding) {
      return argc > 2 && binding.command->name == argv[2];
    });
    return {nullptr, 0, help_text(topic == bindings.end() ? bindings[0] : *topic)};
  }
  const auto chosen = [&bindings]() -> const Binding& {
    for (size_t i = 1; i < bindings.size(); ++i) {
      if (bindings[i].app->parsed()) return bindings[i];
    }
    return bindings[0];
  };

  std::string problem;
  try {
    app.parse(argc, argv);
    deliver_values(chosen());
    return {chosen().command, 0, ""};
  } catch (const CLI::CallForHelp&) {
    return {nullptr, 0, help_text(chosen())};
  } catch (const CLI::CallForVersion&) {
    return {nullptr, 0,
            concat(program.name, ' ', RIFFLE_VERSION_MAJOR, '.', RIFFLE_VERSION_MINOR, '.',
                   RIFFLE_VERSION_PATCH, '\n')};
  } catch (const CLI::ParseError& error) {
    if (argc <= 1) return {nullptr, kExitUsage, help_text(bindings[0])};
    problem = complain_of_leftovers(bindings[0])
                  .value_or(complain_of_leftovers(chosen()).value_or(reworded(error)));
  } catch (const UsageError& error) {
    problem = error.what();
  }
  return {nullptr, kExitUsage, usage_message(chosen().invocation, problem)};
}

}  // namespace riffle::terminal
