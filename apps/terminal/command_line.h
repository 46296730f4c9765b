// What Riffle's programs add to CLI11. It is slow to compile, so a program includes this only once.
#pragma once

#include <CLI/App.hpp>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "apps/terminal/usage.h"

namespace riffle::terminal {

class Program : public CLI::App {
 public:
  Program(const std::string& name, const std::string& summary);

  // Parses, and then calls the chosen command's callback, which may throw a UsageError.
  Reply run(int argc, const char* const* argv);

  // What to say if `command` is given `option` and has none of that name, or if a stray word
  // follows that option.
  void advise(const std::string& command, const std::string& option, const std::string& advice);

 private:
  using Words = std::span<const char* const>;

  std::optional<std::string> complain_of_leftovers(const CLI::App& app, Words words) const;
  std::string advice_for(const CLI::App& app, const std::string& option,
                         const std::string& otherwise) const;

  std::map<std::pair<std::string, std::string>, std::string> advice_;
};

// Receives a value as typed. What it throws becomes a usage error that names the option.
using Setter = std::function<void(const std::string& value)>;

Setter into(std::string& target);
Setter into(std::optional<std::string>& target);
Setter into(std::vector<std::string>& target);  // appends
Setter into(uint64_t& target);                  // as parse_count() reads it
Setter into(std::optional<uint64_t>& target);

CLI::Option* add_option(CLI::App& app, const std::string& names, const std::string& value_name,
                        const Setter& set, const std::string& help);
void add_example(CLI::App& app, const std::string& purpose, const std::string& command_line);

}  // namespace riffle::terminal
