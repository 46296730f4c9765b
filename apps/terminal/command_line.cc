#include "apps/terminal/command_line.h"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>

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

std::string help_row(const std::string& name, const std::string& description) {
  const std::string start = concat("  ", name);
  const std::string gap = start.size() < kNameColumns
                              ? std::string(kNameColumns - start.size(), ' ')
                              : '\n' + std::string(kNameColumns, ' ');
  std::string text = wrapped(description);
  for (size_t end = 0; (end = text.find('\n', end)) != std::string::npos;)
    text.insert(++end, kNameColumns, ' ');
  return concat(start, gap, text, '\n');
}

// CLI11's help without its notes on types and counts, and laid out alike in all its versions: later
// ones indent long options and break the examples' lines.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() {
    column_width(kNameColumns);
    for (const char* name : {"Positionals", "POSITIONALS"}) label(name, "Arguments");
    label("SUBCOMMAND", "COMMAND");
  }

  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    const std::string usage = make_usage(app, name);
    return concat(make_description(app), "Usage: ", usage.substr(usage.find(name)),
                  make_positionals(app), make_groups(app, mode), make_subcommands(app, mode), '\n',
                  app->get_footer());
  }

  std::string make_option(const CLI::Option* option, bool is_positional) const override {
    const std::string value_name = option->get_type_name();
    const bool must_be_named = option->get_required() && option->nonpositional();
    return help_row(make_option_name(option, is_positional) +
                        (value_name.empty() ? "" : concat(" ", value_name)),
                    option->get_description() + (must_be_named ? " (required)" : ""));
  }
};

std::string invocation(const CLI::App& app) {
  return (app.get_parent() == nullptr ? "" : app.get_parent()->get_name() + ' ') + app.get_name();
}

std::string help_text(const CLI::App& app) {
  std::string text = concat(trim(HelpFormatter().make_help(&app, invocation(app), {})), '\n');
  for (size_t gap = 0; (gap = text.find("\n\n\n")) != std::string::npos;) text.erase(gap, 1);
  return text;
}

// Word processors and web pages put other dashes in place of an option's hyphens.
std::optional<std::string> complain_of_dash(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, const char*>, 5> kDashes = {
      {{"\u2010", "a typographic hyphen"},
       {"\u2011", "a no-break hyphen"},
       {"\u2013", "an en dash"},
       {"\u2014", "an em dash"},
       {"\u2212", "a minus sign"}}};
  const size_t start = word.find_first_of("abcdefghijklmnopqrstuvwxyz");
  if (start == std::string_view::npos) return std::nullopt;
  const std::string_view name = word.substr(start);
  for (const auto& [dash, called] : kDashes) {
    const std::array forms = {concat(dash), concat(dash, '-'), concat('-', dash),
                              concat(dash, dash)};
    if (std::ranges::find(forms, word.substr(0, start)) == forms.end()) continue;
    return concat("'", word, "' has ", called, ", as pasted text often does; type '",
                  name.size() > 1 ? "--" : "-", name, "' with plain hyphens");
  }
  return std::nullopt;
}

// The last option before a word that nothing claimed, if there is one.
const CLI::Option* option_before(const CLI::App& app, std::span<const char* const> words,
                                 const std::string& stray) {
  const CLI::Option* last = nullptr;
  for (size_t i = 0; i < words.size() && words[i] != stray; ++i) {
    const std::string word = words[i];
    if (!word.starts_with('-')) continue;
    last = app.get_option_no_throw(word.substr(0, word.find('=')));
    // The option's own value may be the same word.
    if (last != nullptr && last->get_expected_min() > 0 && word.find('=') == std::string::npos) ++i;
  }
  return last;
}

// An option takes the next word whatever it is, so only the last word can lack its value.
std::optional<std::string> complain_of_count(const CLI::App& app, const std::string& last_word) {
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_positional() || option->get_expected_min() == 0) continue;
    const bool is_value = option->count() > 0 && option->results().back() == last_word;
    if (!is_value && option->check_name(last_word.substr(0, last_word.find_last_not_of('=') + 1))) {
      return option->get_name() + " needs a value";
    }
    if (option->count() > 1 && option->get_multi_option_policy() == CLI::MultiOptionPolicy::Throw) {
      return option->get_name() + " is given more than once";
    }
  }
  return std::nullopt;
}

}  // namespace

Program::Program(const std::string& name, const std::string& summary) : CLI::App(summary, name) {
  option_defaults()->disable_flag_override();
  option_defaults()->group("Options");
  set_help_flag("-h,--help", "Print this help");
  set_version_flag("--version",
                   concat(name, ' ', RIFFLE_VERSION_MAJOR, '.', RIFFLE_VERSION_MINOR, '.',
                          RIFFLE_VERSION_PATCH, '\n'),
                   "Print the version");
}

void Program::advise(const std::string& command, const std::string& option,
                     const std::string& advice) {
  advice_[{command, option}] = advice;
}

std::string Program::advice_for(const CLI::App& app, const std::string& option,
                                const std::string& otherwise) const {
  const auto found = advice_.find({app.get_name(), option});
  return found == advice_.end() ? otherwise : found->second;
}

std::optional<std::string> Program::complain_of_leftovers(const CLI::App& app, Words words) const {
  std::vector<std::string> leftovers = app.remaining();
  std::erase(leftovers, "--");
  if (leftovers.empty()) return std::nullopt;
  // Such a word may have been taken for an argument, which leaves the true one over.
  for (const char* word : words) {
    if (auto complaint = complain_of_dash(word)) return complaint;
  }

  std::vector<std::string> commands, options;
  for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
  if (!commands.empty() && !leftovers[0].starts_with('-')) {
    return concat("unknown command '", leftovers[0], "'; ", suggest(leftovers[0], commands));
  }
  for (const CLI::Option* option : app.get_options()) {
    if (option->nonpositional()) options.push_back(option->get_name());
  }
  for (const std::string& word : leftovers) {
    if (word.size() < 2 || !word.starts_with('-')) continue;
    const std::string name = word.substr(0, word.find('='));
    return concat("unknown option '", name, "'; ", advice_for(app, name, suggest(name, options)));
  }
  std::string advice = "put quotes around a value with blanks";
  if (const CLI::Option* option = option_before(app, words, leftovers[0])) {
    if (option->get_type_name().find(',') != std::string::npos) {
      advice = concat("join the items of ", option->get_name(), " with commas, and ", advice);
    }
    advice = advice_for(app, option->get_name(), advice);
  }
  return concat("unexpected argument '", leftovers[0], "'; ", advice);
}

Reply Program::run(int argc, const char* const* argv) {
  if (get_require_subcommand_min() > 0 && argc > 1 && std::string_view(argv[1]) == "help") {
    const auto topic =
        get_subcommands([&](CLI::App* app) { return argc > 2 && app->check_name(argv[2]); });
    return {0, help_text(topic.empty() ? *this : *topic[0])};
  }
  const auto chosen = [this]() -> const CLI::App& {
    return get_subcommands().empty() ? *this : *get_subcommands()[0];
  };
  std::string problem;
  try {
    parse(argc, argv);
    return {};
  } catch (const CLI::CallForVersion& version) {
    return {0, version.what()};
  } catch (const CLI::ParseError& error) {
    if (count("--help") + chosen().count("--help") > 0) return {0, help_text(chosen())};
    if (argc <= 1) return {kExitUsage, help_text(*this)};
    // A word that nothing claimed is the likeliest cause of whatever else CLI11 found wrong.
    const Words words(argv + 1, argv + argc);
    problem =
        complain_of_leftovers(*this, words)
            .value_or(
                complain_of_leftovers(chosen(), words)
                    .value_or(complain_of_count(chosen(), argv[argc - 1]).value_or(error.what())));
  } catch (const UsageError& error) {
    problem = error.what();
  }
  const std::string name = invocation(chosen());
  return {kExitUsage, concat(name, ": ", problem, "\nSee '", name, " --help'.\n")};
}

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

CLI::Option* add_option(CLI::App& app, const std::string& names, const std::string& value_name,
                        const Setter& set, const std::string& help) {
  const auto checked = [set](const std::string& value) {
    try {
      set(value);
    } catch (const std::runtime_error& error) {
      throw CLI::ValidationError(error.what());
    }
  };
  return app.add_option(names, CLI::callback_t(), help)->type_name(value_name)->each(checked);
}

void add_example(CLI::App& app, const std::string& purpose, const std::string& command_line) {
  const std::string before = app.get_footer().empty() ? "Examples:" : app.get_footer();
  app.footer(concat(before, "\n  # ", purpose, "\n  ", command_line, '\n'));
}

}  // namespace riffle::terminal
