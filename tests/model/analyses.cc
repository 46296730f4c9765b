// Questions on random expressions, among the records that pass a random condition.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>

#include "tests/model/formulas.h"
#include "tests/model/questions.h"
#include "tests/model/thinning.h"

namespace riffle::model {
namespace {

bool same(Number a, Number b) { return a == b || (std::isnan(a) && std::isnan(b)); }

// Reads a cursor to its end.
std::vector<std::vector<Number>> columns_in(const Handle<riffle_cursor>& cursor, size_t count) {
  std::vector<std::vector<Number>> columns(count);
  while (const size_t rows = next_batch(cursor)) {
    for (size_t index = 0; index < count; ++index) {
      const riffle_type type = type_of_column(cursor, index);
      const char* values = column_of(cursor, index);
      for (size_t row = 0; row < rows; ++row) {
        columns[index].push_back(number_at(type, values + row * riffle_type_size(type)));
      }
    }
  }
  return columns;
}

class Analysis {
 public:
  // With `of_a_field`, it is about a band of one field, as further indexes serve them.
  Analysis(const Subject& subject, Random& random, bool of_a_field)
      : subject_(subject),
        records_(subject.records),
        random_(random),
        query_(subject.reader.query(subject.step)) {
    if (of_a_field) field_ = random_field(records_, random);
  }

  const std::string& story() const { return story_; }

  void run() {
    field_ ? choose_band() : choose_records();
    constexpr std::array kKinds{&Analysis::rows, &Analysis::top, &Analysis::quantiles,
                                &Analysis::grid, &Analysis::moments};
    (this->*kKinds[random_.below(kKinds.size())])();
  }

 private:
  // A sample is whatever the library says it is, as long as it takes whole IDs.
  std::vector<bool> take_sample() {
    story_ += " sampled";
    must(riffle_query_sample(query_.get(), 0.4, random_.next()));
    std::vector<bool> taken(records_.size());
    std::set<Number> ids;
    for (const uint32_t serial : serials_of(query_.get(), records_)) {
      taken[serial] = true;
      ids.insert(records_.id(serial));
    }
    for (size_t i = 0; records_.type().indexed && i < taken.size(); ++i) {
      require(taken[i] == ids.contains(records_.id(i)), "a sample has only some records of an ID");
    }
    return taken;
  }

  void choose_records() {
    const std::vector<bool> taken =
        random_.below(6) == 0 ? take_sample() : std::vector(records_.size(), true);
    Condition condition{"", taken};
    if (random_.below(5) != 0) {
      condition =
          random_condition(records_, subject_.step, random_, static_cast<int>(random_.below(3)));
      story_ += " where " + condition.text;
      must(riffle_query_where(query_.get(), condition.text.c_str()));
    }
    for (uint32_t serial = 0; serial < records_.size(); ++serial) {
      if (taken[serial] && condition.holds[serial]) matches_.push_back(serial);
    }
  }

  void choose_band() {
    std::vector<Number> sorted = field_->values;
    std::ranges::sort(sorted);
    Condition band{"step == step", std::vector(records_.size(), true)};
    if (!sorted.empty() && random_.below(4) != 0) {
      const size_t first = random_.below(sorted.size());
      const Number low = sorted[first];
      const Number high =
          sorted[first + (random_.below(sorted.size() - first) >> random_.below(12))];
      band.text = field_->text + " >= " + literal_of(low, true) + " and " + field_->text +
                  " <= " + literal_of(high, true);
      for (size_t i = 0; i < records_.size(); ++i)
        band.holds[i] = field_->values[i] >= low && field_->values[i] <= high;
    }
    if (random_.below(3) == 0) {
      const Condition other = random_condition(records_, subject_.step, random_, 0);
      band.text += " and (" + other.text + ")";
      for (size_t i = 0; i < records_.size(); ++i) band.holds[i] = band.holds[i] && other.holds[i];
    }
    story_ += " where " + band.text;
    must(riffle_query_where(query_.get(), band.text.c_str()));
    for (uint32_t serial = 0; serial < records_.size(); ++serial) {
      if (band.holds[serial]) matches_.push_back(serial);
    }
    uint64_t count = 0;
    must(riffle_query_count(query_.get(), &count));
    require(count == matches_.size(), "the count is wrong");
  }

  // Defines it. Its values are those of its column, which is an f64 if integers might not fit.
  std::vector<Number> define(const std::string& name) {
    Formula formula = field_ ? *field_
                             : random_formula(records_, subject_.step, random_,
                                              static_cast<int>(random_.below(4)));
    story_ += " " + name + "=" + formula.text;
    must(riffle_query_define(query_.get(), name.c_str(), formula.text.c_str()));
    const std::array names{"serial", name.c_str()};
    must(riffle_query_fields(query_.get(), names.data(), names.size()));
    if (type_of_column(made(riffle_cursor_close, riffle_query_rows, query_.get()), 1) ==
        RIFFLE_F64) {
      for (Number& value : formula.values) value = static_cast<double>(value);
    }
    return formula.values;
  }

  // The options that weigh by nothing, a field or an expression, and the weights.
  std::pair<std::string, std::vector<Number>> choose_weights() {
    const size_t kind = random_.below(3);
    std::vector<Number> weights(records_.size(), 1);
    for (size_t i = 0; kind > 0 && i < weights.size(); ++i)
      weights[i] = records_.flag(i) / Number(kind);
    const std::string option = std::array{"", "weight=flag ", "weight=flag/2 "}[kind];
    story_ += " " + option;
    return {option, weights};
  }

  std::vector<uint32_t> ascending_by(const std::vector<Number>& values) const {
    std::vector<uint32_t> serials = matches_;
    std::erase_if(serials, [&](uint32_t serial) { return std::isnan(values[serial]); });
    std::ranges::sort(serials, [&](uint32_t a, uint32_t b) { return values[a] < values[b]; });
    return serials;
  }

  // Returns the serial numbers of rows of "serial" and a formula.
  std::vector<uint32_t> checked_rows(const Handle<riffle_cursor>& cursor,
                                     const std::vector<Number>& values) const {
    const auto columns = columns_in(cursor, 2);
    std::vector<uint32_t> serials(columns[0].begin(), columns[0].end());
    require(std::set(serials.begin(), serials.end()).size() == serials.size(), "a row came twice");
    for (size_t row = 0; row < serials.size(); ++row) {
      require(std::ranges::binary_search(matches_, serials[row]), "a row does not match");
      require(same(columns[1][row], values[serials[row]]), "a computed value is wrong");
    }
    return serials;
  }

  void rows() {
    require(serials_of(query_.get(), records_).size() == matches_.size(), "rows are missing");
    const std::vector<Number> values = define("a");
    must(riffle_query_unordered(query_.get(), static_cast<int>(random_.below(2))));
    require(
        checked_rows(made(riffle_cursor_close, riffle_query_rows, query_.get()), values).size() ==
            matches_.size(),
        "computed rows are missing");
  }

  void top() {
    const std::vector<Number> values = define("a");
    const uint64_t wanted =
        random_.below(2) == 0 ? random_.below(20) : random_.below(records_.size() + 2);
    const int lowest = static_cast<int>(random_.below(2));
    const std::vector<uint32_t> found = checked_rows(
        made(riffle_cursor_close, riffle_query_top_by, query_.get(), "a", wanted, lowest), values);
    std::vector<uint32_t> best = ascending_by(values);
    if (lowest == 0) std::ranges::reverse(best);
    best.resize(std::min<size_t>(wanted, best.size()));
    require(std::ranges::equal(found, best,
                               [&](uint32_t a, uint32_t b) { return values[a] == values[b]; }),
            "top has wrong rows");
  }

  void quantiles() {
    const std::vector<Number> values = define("a");
    const auto [option, weights] = choose_weights();
    const std::array fractions{0.0, static_cast<double>(random_.below(65)) / 64, 0.5, 1.0};
    const auto found =
        columns_in(made(riffle_cursor_close, riffle_query_quantiles_with, query_.get(),
                        fractions.data(), fractions.size(), make_options(option + "field=a").get()),
                   3)[2];
    const std::vector<uint32_t> serials = ascending_by(values);
    Number total = 0;
    for (const uint32_t serial : serials) total += weights[serial];
    require(found.size() == (total == 0 ? 0 : fractions.size()),
            "the number of quantiles is wrong");
    for (size_t i = 0; i < found.size(); ++i) {
      auto next = serials.begin();
      for (Number running = weights[*next]; running < total * fractions[i];)
        running += weights[*++next];
      require(found[i] == values[*next], "a quantile is wrong");
    }
  }

  // The edges are Riffle's choice, or else values of the records.
  Handle<riffle_options> choose_axis(const std::string& name, const std::vector<Number>& values) {
    std::set<double> edges;
    for (size_t left = values.empty() ? 0 : 4; left > 0; --left) {
      const auto edge = static_cast<double>(values[random_.below(values.size())]);
      if (std::isfinite(edge)) edges.insert(edge);
    }
    const uint64_t kind = random_.below(edges.size() < 2 ? 2 : 4);
    std::string settings = "bins=" + std::to_string(1 + random_.below(20));
    if (kind == 1) settings += " log=true";
    if (kind == 2)
      settings += " range=" + literal_of(*edges.begin()) + ":" + literal_of(*edges.rbegin());
    if (kind == 3) {
      settings = "edges";
      for (const double edge : edges)
        settings += (edge == *edges.begin() ? "=" : ",") + literal_of(edge);
    }
    story_ += " " + settings;
    return make_options(settings + " field=" + name);
  }

  void grid() {
    const size_t count = field_ ? 1 : 1 + random_.below(3);
    std::vector<std::vector<Number>> values;
    std::vector<Handle<riffle_options>> axes;
    std::vector<const riffle_options*> pointers;
    for (const char* name : std::span(kNames).first(count)) {
      values.push_back(define(name));
      pointers.push_back(axes.emplace_back(choose_axis(name, values.back())).get());
    }
    const auto [option, weights] = choose_weights();
    const bool outside = random_.below(2) == 0;
    std::vector<riffle_cursor*> cursors(count);
    const auto counts =
        made(riffle_cursor_close, riffle_query_grid, query_.get(), pointers.data(), count,
             make_options(option + (outside ? "" : "outside=false")).get(), cursors.data());
    std::vector<std::vector<Number>> edges;
    size_t bins = 1;
    for (riffle_cursor* cursor : cursors) {
      bins *= edges.emplace_back(columns_in({cursor, riffle_cursor_close}, 1)[0]).size() - 1;
    }

    std::vector<Number> totals(bins + 1);
    for (const uint32_t serial : matches_) {
      size_t bin = 0;
      bool inside = true;
      for (size_t axis = 0; axis < count; ++axis) {
        const std::vector<Number>& own = edges[axis];
        const Number value = values[axis][serial];
        inside = inside && value >= own.front() && value <= own.back();
        bin = bin * (own.size() - 1) +
              (std::upper_bound(own.begin(), own.end() - 1, value) - own.begin() - 1);
      }
      totals[inside ? bin : bins] += inside || outside ? weights[serial] : 0;
    }
    require(columns_in(counts, 3)[2] == totals, "the grid is wrong");
    if (count > 1) return;
    if (!option.empty())
      must(riffle_options_set(axes[0].get(), "weight", option.substr(7).c_str()));
    must(riffle_options_set(axes[0].get(), "outside", outside ? "true" : "false"));
    std::vector<Number> same_bins = columns_in(
        made(riffle_cursor_close, riffle_query_histogram_rows, query_.get(), pointers[0], nullptr),
        5)[4];
    same_bins[bins] += same_bins[bins + 1] + same_bins[bins + 2];
    same_bins.resize(bins + 1);
    require(same_bins == totals, "the histogram is wrong");
  }

  void moments() {
    const std::array values{define("a"), define("b")};
    const auto [option, weights] = choose_weights();
    const auto row = columns_in(made(riffle_cursor_close, riffle_query_moments, query_.get(),
                                     kNames.data(), values.size(), make_options(option).get()),
                                15);
    const auto sum = [&, &weights = weights](const auto& term) {
      Number total = 0;
      for (const uint32_t serial : matches_) total += weights[serial] * term(serial);
      return total;
    };
    const Number weight = sum([](uint32_t) { return 1; });
    require(row[1][0] == matches_.size() && row[2][0] == weight, "the count or weight is wrong");

    std::array<Number, 2> means{};
    std::array<Number, 2> sizes{};
    const auto value = [&](size_t i, uint32_t serial) -> Number {
      return static_cast<double>(values[i][serial]);
    };
    for (size_t i = 0; i < 2; ++i) {
      const std::vector<uint32_t> numbers = ascending_by(values[i]);
      require(numbers.empty() || (row[3 + 4 * i][0] == values[i][numbers.front()] &&
                                  row[4 + 4 * i][0] == values[i][numbers.back()]),
              "an extreme is wrong");
      require(row[5 + 4 * i][0] == matches_.size() - numbers.size(), "the number of NaNs is wrong");
      for (const uint32_t serial : numbers) {
        if (std::isfinite(values[i][serial]))
          sizes[i] = std::max(sizes[i], std::abs(values[i][serial]));
      }
      // Sums of squares would overflow.
      if (sizes[i] > 1e140) return;
      means[i] = sum([&](uint32_t serial) { return value(i, serial); }) / weight;
      require(same(row[6 + 4 * i][0], means[i]) ||
                  std::abs(row[6 + 4 * i][0] - means[i]) <= 1e-14 * sizes[i] + 1e-300,
              "a mean is wrong");
    }
    const auto covariance = [&](size_t i, size_t j) {
      return sum([&](uint32_t serial) {
               return (value(i, serial) - means[i]) * (value(j, serial) - means[j]);
             }) /
             weight;
    };
    // The model's own mean is good to about 1e-16 of the values' size.
    const auto spread = [&](size_t i) { return std::sqrt(covariance(i, i)) + 1e-9 * sizes[i]; };
    for (size_t at = 0; at < 4; ++at) {
      const Number right = covariance(at / 2, at % 2);
      require(same(row[11 + at][0], right) || std::abs(row[11 + at][0] - right) <=
                                                  1e-11 * spread(at / 2) * spread(at % 2) + 1e-300,
              "a covariance is wrong");
    }
  }

  static constexpr std::array kNames{"a", "b", "c"};

  const Subject& subject_;
  const Records& records_;
  Random& random_;
  Handle<riffle_query> query_;
  std::vector<uint32_t> matches_;  // ascending
  std::optional<Formula> field_;
  std::string story_;
};

void analyse(const Subject& subject, Random& random, bool of_a_field) {
  if (subject.records.size() > 20000 && random.below(kThinning) != 0) return;
  Analysis analysis(subject, random, of_a_field);
  try {
    analysis.run();
  } catch (const Wrong& wrong) {
    throw Wrong(wrong.what() + (":" + analysis.story()));
  }
}

}  // namespace

void ask_for_an_analysis(const Subject& subject, Random& random) {
  analyse(subject, random, false);
}

void ask_about_a_field(const Subject& subject, Random& random) { analyse(subject, random, true); }

}  // namespace riffle::model
