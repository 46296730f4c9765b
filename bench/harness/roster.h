// The contenders that a program has, and those that the user chose.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace riffle::bench {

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

  std::vector<std::string>& chosen() { return chosen_; }
  const std::vector<std::string>& chosen() const { return chosen_; }
  std::unique_ptr<Contender> make(const std::string& name, const Setting& setting) const {
    return factories_.at(name)(setting);
  }

 private:
  std::map<std::string, Factory> factories_;
  std::vector<std::string> chosen_;
};

}  // namespace riffle::bench
