#include "apps/replay/writer_defaults.h"

#include <algorithm>

#include "formats/base/comma_list.h"
#include "formats/base/words.h"
#include "formats/import/common/choices.h"

namespace riffle::replay {
namespace {

using Notes = std::vector<std::string>;
using Roundings = std::map<std::string, std::string>;  // such as "12bits", by the field's name

void settle_key(WriterOptions& options, const importing::Contents& contents,
                const importing::InputSchema& stored) {
  if (!contents.default_key.empty()) options.try_emplace("key", contents.default_key);
  if (!options.contains("key")) {
    options["key"] = importing::choose_key(stored, contents.why_no_energy);
  } else if (options["key"] == "energy" && stored.find("energy") == nullptr &&
             !contents.why_no_energy.empty()) {
    fail(RIFFLE_INVALID_ARGUMENT,
         "the input has no energy to be the key: ", contents.why_no_energy);
  }
}

// A field may itself be called "none".
void erase_if_none(WriterOptions& options, const std::string& name,
                   const importing::InputSchema& stored) {
  const auto found = options.find(name);
  if (found == options.end()) return;
  const std::string& value = found->second;
  if (value.empty() || (lower_case(value) == "none" && stored.find(value) == nullptr)) {
    options.erase(found);
  }
}

std::string option_of(const importing::Step& step, const std::string& name) {
  const auto found = step.written_with.find(name);
  return found == step.written_with.end() ? "" : found->second;
}

// A writer has one value for all steps, and the last step has the user's latest choice.
void follow_last_step(WriterOptions& options, const std::string& name,
                      const std::vector<importing::Step>& steps, Notes& notes) {
  const std::string last = option_of(steps.back(), name);
  if (options.contains(name)) {
    if (name == "index" && !last.empty() && options[name] != last) {
      notes.push_back(concat("--index takes the place of the input's, which is ", last));
    }
    return;
  }
  if (!last.empty()) options[name] = last;
  const auto differs = [&](const importing::Step& step) {
    const std::string own = option_of(step, name);
    return !own.empty() && own != last;
  };
  if (std::ranges::none_of(steps, differs)) return;
  notes.push_back(concat("the steps differ in their ", name, ", and all get that of step ",
                         steps.back().number, last.empty() ? ", which has none" : ": " + last,
                         "; choose another with --", name));
}

// What is wrong with a user's list is left for the writer to say.
Roundings parse_roundings(std::string_view precision) {
  Roundings roundings;
  for_each_item(precision, [&](std::string_view item) {
    const size_t colon = item.rfind(':');
    if (colon != std::string_view::npos) {
      roundings.emplace(trim(item.substr(0, colon)), trim(item.substr(colon + 1)));
    }
  });
  return roundings;
}

// Rounding a value again in the same way leaves its bits as they are, but in any other way may not.
// So the copy keeps a field's rounding only if all steps have the same, and the type stays.
void keep_precision(WriterOptions& options, const importing::Contents& contents,
                    const importing::InputSchema& stored, Notes& notes) {
  std::string precision = options.contains("precision") ? options["precision"] : "";
  const bool wants_none = lower_case(trim(precision)) == "none";
  const Roundings given = parse_roundings(precision);

  std::map<std::string, std::vector<std::string>> amounts;  // of the steps that round each field
  for (const importing::Step& step : contents.steps) {
    for (const auto& [name, amount] : parse_roundings(option_of(step, "precision"))) {
      amounts[name].push_back(amount);
    }
  }
  for (const Field& field : contents.schema.fields) {
    const std::vector<std::string>& each = amounts[field.name];
    if (each.empty()) continue;
    const bool alike = std::ranges::count(each, each.back()) == std::ssize(contents.steps);
    const std::string rounded =
        concat("'", field.name, "' was rounded ",
               alike ? "to " + each.back() : "in some steps, or not alike in all");
    if (const auto again = given.find(field.name); again != given.end()) {
      if (alike && again->second == each.back()) continue;
      notes.push_back(rounded + "; --precision rounds those values again, and restores nothing");
    } else if (alike && !wants_none && field.name != trim(options["key"]) &&
               stored.find(field.name)->type == field.type) {
      precision += concat(precision.empty() ? "" : ",", field.name, ':', each.back());
    } else {
      notes.push_back(rounded + "; the copy has the same values, but shows no precision for them");
    }
  }
  if (!precision.empty()) options["precision"] = precision;
}

}  // namespace

std::vector<std::string> add_defaults(WriterOptions& options, const importing::Contents& contents,
                                      const importing::InputSchema& stored) {
  Notes notes;
  settle_key(options, contents, stored);
  options.try_emplace("id", contents.default_id);
  if (!contents.default_weight.empty()) options.try_emplace("weight", contents.default_weight);
  if (!contents.steps.empty()) {
    for (const char* name : {"weight", "index", "layout", "compression"}) {
      follow_last_step(options, name, contents.steps, notes);
    }
    keep_precision(options, contents, stored, notes);
  }
  erase_if_none(options, "id", stored);
  erase_if_none(options, "index", stored);
  return notes;
}

}  // namespace riffle::replay
