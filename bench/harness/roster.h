// The contenders that a program has, and those that the user chose.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>

#include "apps/terminal/command_line.h"
#include "formats/base/error.h"
#include "formats/base/words.h"

namespace riffle::bench {

// The parts of "a,b,c".
inline std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> parts;
  for (size_t at = 0; at < list.size();) {
    const size_t end = std::min(list.find(',', at), list.size());
    parts.emplace_back(trim(list.substr(at, end - at)));
    at = end + 1;
  }
  return parts;
}

// Fills `chosen` from a list of words, each of which must be among `choices`.
inline terminal::Setter choose_from(std::vector<std::string> choices,
                                    std::vector<std::string>& chosen) {
  return [choices = std::move(choices), &chosen](const std::string& list) {
    chosen = split_list(list);
    for (const std::string& word : chosen) {
      if (std::ranges::find(choices, word) == choices.end()) {
        fail(RIFFLE_INVALID_ARGUMENT, "there is no '", word, "'; ", suggest(word, choices));
      }
    }
  };
}

template <typename Contender, typename Setting>
class Roster {
 public:
  using Factory = std::function<std::unique_ptr<Contender>(const Setting&)>;

  // The factory calls Kind(setting, arguments...).
  template <typename Kind, typename... Arguments>
  void add(const std::string& name, Arguments... arguments) {
    factories_[name] = [arguments...](const Setting& setting) -> std::unique_ptr<Contender> {
      return std::make_unique<Kind>(setting, arguments...);
    };
    chosen_.push_back(name);
  }

  void describe(terminal::Command& command) {
    std::string help = "Those to run, in turn (default: all):";
    for (const std::string& name : chosen_) help += " " + name;
    command.option("-c,--contenders", "A,B", choose_from(chosen_, chosen_), help);
  }

  const std::vector<std::string>& chosen() const { return chosen_; }
  std::unique_ptr<Contender> make(const std::string& name, const Setting& setting) const {
    return factories_.at(name)(setting);
  }

 private:
  std::map<std::string, Factory> factories_;
  std::vector<std::string> chosen_;
};

}  // namespace riffle::bench
