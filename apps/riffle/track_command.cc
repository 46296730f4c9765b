// `riffle track`: the records that have given IDs, in every step.
#include <algorithm>

#include "apps/riffle/commands.h"
#include "apps/riffle/console.h"
#include "apps/riffle/lists/id_list.h"
#include "apps/riffle/question.h"

namespace riffle::cli {
namespace {

lists::IdList read_ids(const std::string& path, const Question& question,
                       const std::string& id_field) {
  std::vector<std::string> other_columns = question.column_names();
  std::erase(other_columns, id_field);
  auto lines = lists::ListFile::of_file(path);
  lists::IdList list = lists::read_id_list(
      lines, id_field, other_columns,
      [&question](const std::string& text) { return question.is_expression(text); });
  tell(lines.notes());
  return list;
}

// The bits of those IDs that a 64-bit integer of this signedness can hold.
std::vector<uint64_t> bits_of(const lists::IdList& list, bool is_signed) {
  if (!is_signed) return list.others;
  std::vector<uint64_t> bits(list.negative.begin(), list.negative.end());
  bits.insert(bits.end(), list.others.begin(),
              std::ranges::upper_bound(list.others, uint64_t{INT64_MAX}));
  return bits;
}

std::string filters_of(const TrackArguments& arguments) {
  std::vector<std::string> names;
  if (arguments.range) names.emplace_back("--range");
  if (arguments.where) names.emplace_back("--where");
  if (arguments.sample) names.emplace_back("--sample");
  return listed(names);
}

}  // namespace

void run_track(const TrackArguments& arguments) {
  if (arguments.ids.has_value() == arguments.ids_from.has_value()) {
    throw terminal::UsageError("give either --ids or --ids-from");
  }
  Question question(arguments);
  const api::Dataset& dataset = question.dataset();
  const api::Values info = dataset.info();
  if (!info.has("id")) {
    fail(RIFFLE_NOT_FOUND, arguments.dataset,
         " has no id field; write it with the option id, or use 'riffle query --where'");
  }
  const api::Field field = dataset.field(info.text("id"));
  const lists::IdList list =
      arguments.ids ? *arguments.ids : read_ids(*arguments.ids_from, question, field.name);

  const bool is_signed = !is_unsigned(field.type);
  const std::vector<uint64_t> ids = bits_of(list, is_signed);
  question.write_rows(question.query().track(ids, is_signed ? RIFFLE_I64 : RIFFLE_U64),
                      StepOrder::kMixed);

  const api::Values stats = question.query().stats();
  const auto tell_of = [&list](uint64_t count, const auto&... what) {
    if (count == 0) return;
    tell(concat(count, " of ", list.size(), list.size() == 1 ? " ID " : " IDs ", what...));
  };
  const uint64_t filtered_out = stats.u64("ids_filtered_out");
  if (list.size() == 0) tell("the list of IDs is empty");
  tell_of(stats.u64("ids_not_found") - filtered_out + list.size() - ids.size(), "never found",
          arguments.steps ? " in the chosen steps" : "");
  tell_of(filtered_out, "found, but with no record that passes ", filters_of(arguments));
  tell_of(stats.u64("ids_repeated"),
          "found more than once in a step: IDs repeat within a step, so '", printable(field.name),
          "' alone does not tell these trajectories apart");
  question.conclude();
}

}  // namespace riffle::cli
