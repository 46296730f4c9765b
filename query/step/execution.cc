#include "query/step/execution.h"

#include "query/dataset/damage.h"

namespace riffle {
namespace {

constexpr size_t kMostDamageLines = 1000;
constexpr size_t kMostPlanLines = 100;

std::shared_ptr<const Predicate> condition_of(const Query& query) {
  if (!query.sample) return query.where;
  std::vector<Predicate> both;
  if (query.where) both.push_back(*query.where);
  both.push_back(Predicate::of_set(query.sample));
  return std::make_shared<const Predicate>(
      Predicate::of_several(Predicate::Kind::all_of, std::move(both)));
}

}  // namespace

Execution::Execution(Query query)
    : query_(std::move(query)),
      io_(&query_.dataset->counters()),
      condition_(condition_of(query_)),
      evers_(condition_ ? condition_->count_evers() : 0) {}

bool Execution::attempt(int64_t step, Part part, uint64_t lost, FunctionRef<void()> read) {
  if (!query_.skip_damaged) {
    read();
    return true;
  }
  const std::pair name(step, part);
  std::unique_lock lock(mutex_);
  if (!lost_.contains(name)) {
    lock.unlock();
    try {
      read();
      return true;
    } catch (const Error& error) {
      if (!is_damage(error)) throw;
      lock.lock();
      if (lost_.emplace(name, 0).second && lost_.size() <= kMostDamageLines) {
        damage_ += concat(error.what(), "\n");
      }
    }
  }
  losses += lost > 0 ? 1 : 0;
  lost_[name] = std::max(lost_[name], lost);
  return false;
}

void Execution::note_way(int64_t step, std::string way, FunctionRef<std::string()> reason) {
  const std::lock_guard lock(mutex_);
  if (ways_.size() > kMostPlanLines) return;
  const auto [noted, is_new] = ways_.emplace(step, std::move(way));
  if (!is_new) return;
  plan_ += ways_.size() > kMostPlanLines
               ? "and more\n"
               : concat("step ", step, ": ", noted->second, ": ", reason(), "\n");
}

Values Execution::stats() const {
  Values stats;
  io_.report(stats);
  stats.set_number("rows", rows.load());
  stats.set_number("data_blocks_read", data_blocks_read.load());
  stats.set_number("blocks_skipped", blocks_skipped.load());
  stats.set_number("temporary_bytes", temporary_bytes.load());
  stats.set_number("ids_not_found", ids_not_found.load());
  stats.set_number("ids_filtered_out", ids_filtered_out.load());
  stats.set_number("ids_repeated", ids_repeated.load());

  const std::lock_guard lock(mutex_);
  stats.set_text("plan", plan_);
  uint64_t lost_records = 0;
  for (const auto& [part, lost] : lost_) lost_records += lost;
  stats.set_number("lost_records", lost_records);
  stats.set_number<uint64_t>("damaged_parts", lost_.size());
  const size_t unlisted = lost_.size() - std::min(lost_.size(), kMostDamageLines);
  stats.set_text("damage",
                 unlisted == 0 ? damage_ : concat(damage_, "and ", unlisted, " more parts\n"));
  return stats;
}

}  // namespace riffle
