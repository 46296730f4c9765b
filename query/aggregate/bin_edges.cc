#include "query/aggregate/bin_edges.h"

#include <cmath>

#include "formats/base/words.h"
#include "formats/schema/bounds.h"

namespace riffle {
namespace {

// Holds every 64-bit integer, and any sum or small multiple of doubles.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

constexpr double kLargest = std::numeric_limits<double>::max();
constexpr double kSmallest = std::numeric_limits<double>::denorm_min();

Exact exact_value(riffle_type type, Key key) {
  return visit_numeric(type, [key]<typename T>(T) { return static_cast<Exact>(value_of<T>(key)); });
}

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

// The first key that is not NaN and whose value is beyond an edge, or at it unless it `closes`.
template <typename T>
std::optional<Key> first_key(Exact edge, bool closes) {
  using Limits = std::numeric_limits<T>;
  const Key last = key_of(Limits::has_infinity ? Limits::infinity() : Limits::max());
  // Whichever way the conversion rounds, the answer is this key or the next.
  const Key key = key_of(static_cast<T>(std::clamp<Exact>(edge, Limits::lowest(), Limits::max())));
  const auto value = static_cast<Exact>(value_of<T>(key));
  if (closes ? value > edge : value >= edge) return key;
  return key < last ? std::optional(key + 1) : std::nullopt;
}

// An infinite end counts as left out, since no bin can reach it.
std::optional<double> finite_number(std::string_view text) {
  if (trim(text).empty()) return std::nullopt;
  const auto number = value_of<double>(keys_at_least(RIFFLE_F64, text).low);
  return std::isinf(number) ? std::nullopt : std::optional(number);
}

}  // namespace

BinChoice::BinChoice(const Options& options, riffle_type type)
    : type_(type),
      bins_(static_cast<size_t>(options.integer("bins", 20, 1, kMostBins))),
      log_(options.flag("log")) {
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

double BinEdges::next() {
  const size_t i = given_++;
  if (i == 0) return latest_;
  if (i == bins_) return last_;
  const Exact between = (from_ * (bins_ - i) + to_ * i) / bins_;
  const double edge = nearest(log_ ? std::pow(Exact{10}, between) : between);
  return latest_ = std::clamp(edge, latest_, last_);
}

void find_bin_starts(riffle_type type, const std::vector<double>& edges, bool closed,
                     std::vector<Key>& starts) {
  starts.clear();
  visit_numeric(type, [&]<typename T>(T) {
    for (size_t i = 0; i < edges.size(); ++i) {
      const std::optional<Key> start = first_key<T>(edges[i], closed && i + 1 == edges.size());
      if (!start) return;
      starts.push_back(*start);
    }
  });
  if (is_float(type)) starts.push_back(comparable_keys(type).high + 1);
}

}  // namespace riffle
