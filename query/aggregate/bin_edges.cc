#include "query/aggregate/bin_edges.h"

#include <cmath>

#include "formats/base/comma_list.h"
#include "formats/base/words.h"
#include "formats/schema/bounds.h"

namespace riffle {
namespace {

// Holds every 64-bit integer, and any sum or small multiple of doubles.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

constexpr double kLargest = std::numeric_limits<double>::max();
constexpr double kSmallest = std::numeric_limits<double>::denorm_min();

double nearest(Exact value) {
  return static_cast<double>(std::clamp<Exact>(value, -kLargest, kLargest));
}

double rounded_down(Exact value) {
  const double near = nearest(value);
  return near > value ? std::nextafter(near, -kLargest) : near;
}

double rounded_up(Exact value) {
  const double near = nearest(value);
  return near < value ? std::nextafter(near, kLargest) : near;
}

// An infinite end counts as left out, since no bin can reach it.
std::optional<double> finite_number(std::string_view text) {
  if (trim(text).empty()) return std::nullopt;
  const auto number = value_of<double>(keys_at_least(RIFFLE_F64, text).low);
  return std::isinf(number) ? std::nullopt : std::optional(number);
}

std::vector<double> parse_edges(std::string_view list, size_t most_bins) {
  std::vector<double> edges;
  for_each_item(list, [&](std::string_view typed) {
    const std::string_view item = trim(typed);
    const std::optional<double> edge = is_bound(item) ? finite_number(item) : std::nullopt;
    if (!edge || (!edges.empty() && *edge <= edges.back())) {
      fail(RIFFLE_INVALID_ARGUMENT, "edge ", edges.size() + 1, " is '", item.substr(0, 100),
           "'; edges are finite numbers that rise, with commas between them, as in 0,0.5,2");
    }
    if (edges.size() > most_bins) {
      fail(RIFFLE_INVALID_ARGUMENT, "the edges make too many bins; the limit is ", most_bins);
    }
    edges.push_back(*edge);
  });
  if (edges.size() == 1) fail(RIFFLE_INVALID_ARGUMENT, "one edge makes no bin; give at least two");
  return edges;
}

}  // namespace

BinChoice::BinChoice(const Options& options, riffle_type type, int64_t most_bins)
    : type_(type),
      bins_(static_cast<size_t>(options.integer("bins", 20, 1, most_bins))),
      log_(options.flag("log")) {
  if (const auto list = options.text("edges")) {
    if (options.text("bins") || options.text("range")) {
      fail(RIFFLE_INVALID_ARGUMENT, "edges fix the bins, so leave out bins and range");
    }
    listed_ = std::make_shared<const std::vector<double>>(parse_edges(*list, most_bins));
    bins_ = listed_->size() - 1;
    return;
  }
  const std::string_view range = options.text("range").value_or(":");
  parse_key_range(RIFFLE_F64, range);
  const std::string_view low = range.substr(0, range.find(':'));
  const std::string_view high = range.substr(low.size() + 1);
  if (const auto typed = finite_number(low)) {
    low_ = {*typed, *typed};
    if (const KeyRange keys = keys_at_least(type, low);
        eligible().contains(keys.low) && !keys.empty()) {
      low_->edge = std::min(*typed, rounded_down(exact_value(type, keys.low)));
    }
  }
  if (const auto typed = finite_number(high)) {
    high_ = {*typed, *typed};
    if (const KeyRange keys = keys_at_most(type, high);
        eligible().contains(keys.high) && !keys.empty()) {
      high_->edge = std::max(*typed, rounded_up(exact_value(type, keys.high)));
    }
  }
  if (log_ && ((low_ && low_->typed <= 0) || (high_ && high_->typed <= 0))) {
    options.reject("range",
                   "logarithmic bins need ends above 0; leave the low end out to start at the "
                   "least positive value");
  }
}

KeyRange BinChoice::eligible() const {
  KeyRange keys = comparable_keys(type_);
  if (is_float(type_)) keys = {keys.low + 1, keys.high - 1};
  if (log_) keys.low = keys_at_most(type_, "0").high + 1;
  return keys;
}

std::pair<BinChoice::End, BinChoice::End> BinChoice::ends(KeyRange extremes) const {
  if (low_ && high_) return {*low_, *high_};
  const auto at = [](double value) { return End{value, value}; };
  // If the two ends are equal, the bins span 1, or a factor of 10.
  const auto moved = [&](const End& from, Exact distance) {
    if (!log_) return at(nearest(from.typed + distance));
    return at(std::max(kSmallest, nearest(from.typed * std::pow(Exact{10}, distance))));
  };

  if (extremes.empty()) {
    if (high_) return {moved(*high_, -1), *high_};
    const End low = low_.value_or(at(log_ ? 1 : 0));
    return {low, moved(low, 1)};
  }
  const End least = at(rounded_down(exact_value(type_, extremes.low)));
  const End greatest = at(rounded_up(exact_value(type_, extremes.high)));
  if (low_) return {*low_, greatest.typed > low_->typed ? greatest : moved(*low_, 1)};
  if (high_) return {least.typed < high_->typed ? least : moved(*high_, -1), *high_};
  if (least.typed < greatest.typed) return {least, greatest};
  return {moved(least, -0.5), moved(greatest, 0.5)};
}

BinEdges BinChoice::edges(KeyRange extremes) const {
  if (listed_) return BinEdges(listed_);
  const auto [low, high] = ends(extremes);
  return {low, high, bins_, log_};
}

BinEdges::BinEdges(End low, End high, size_t bins, bool log)
    : bins_(bins),
      log_(log),
      from_(log ? std::log10(Exact{low.typed}) : low.typed),
      to_(log ? std::log10(Exact{high.typed}) : high.typed),
      last_(high.edge),
      latest_(low.edge) {}

BinEdges::BinEdges(std::shared_ptr<const std::vector<double>> listed)
    : bins_(listed->size() - 1), listed_(std::move(listed)) {}

std::vector<double> BinEdges::all() const {
  std::vector<double> edges(bins_ + 1);
  std::ranges::generate(edges, [rest = *this]() mutable { return rest.next(); });
  return edges;
}

double BinEdges::next() {
  const size_t i = given_++;
  if (listed_) return (*listed_)[i];
  if (i == 0) return latest_;
  if (i == bins_) return last_;
  const Exact between = (from_ * (bins_ - i) + to_ * i) / bins_;
  const double edge = nearest(log_ ? std::pow(Exact{10}, between) : between);
  return latest_ = std::clamp(edge, latest_, last_);
}

void find_bin_starts(riffle_type type, const std::vector<double>& edges, bool closed,
                     std::vector<Key>& starts) {
  starts.clear();
  for (size_t i = 0; i < edges.size(); ++i) {
    const std::optional<Key> start =
        first_key_from(type, edges[i], closed && i + 1 == edges.size());
    if (!start) break;
    starts.push_back(*start);
  }
  if (is_float(type)) starts.push_back(comparable_keys(type).high + 1);
}

}  // namespace riffle
