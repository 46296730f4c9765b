// A parsed condition. Negations are pushed down to its leaves, and a comparison with a number
// becomes a range of ordered keys, which the indexes understand.
#pragma once

#include "query/expression/column.h"
#include "query/expression/record_set.h"

namespace riffle {

struct Ever;

struct Predicate {
  enum class Kind : uint8_t {
    all_of,    // `operands`
    any_of,    // `operands`
    in_range,  // the key of `column` is in `keys`
    compare,   // `column` and `other` stand in one of the `relations`
    equals,    // the bytes of `column` are `text`, padded with NULs
    member,    // the record is in `set`
    ever,      // stands for a member that is not known yet, and lets every record pass meanwhile
  };
  // Nothing stands in any of these to a NaN.
  static constexpr unsigned kLess = 1;
  static constexpr unsigned kEqual = 2;
  static constexpr unsigned kGreater = 4;

  Kind kind = Kind::all_of;
  bool negated = false;  // never all_of or any_of
  std::vector<Predicate> operands;
  Column column;
  Column other;
  KeyRange keys;
  unsigned relations = 0;
  std::string text;
  std::shared_ptr<const RecordSet> set;
  std::shared_ptr<const Ever> ever;

  static Predicate of_range(Column column, KeyRange keys);
  static Predicate of_set(std::shared_ptr<const RecordSet> set);
  // Of numeric columns, exactly.
  static Predicate of_comparison(Column left, unsigned relations, Column right);
  // With a number as it was typed, which is rounded to the type of a float column.
  static Predicate of_comparison(Column left, unsigned relations, std::string_view number);
  // `kind` is all_of or any_of.
  static Predicate of_several(Kind kind, std::vector<Predicate> operands);

  void negate();
  // Those within others too.
  size_t count_evers() const;
};

// True of a record whose ID passes the test in any of the steps.
struct Ever {
  std::vector<CatalogEntry> steps;
  std::shared_ptr<const Predicate> test;
};

// Swaps the sides of a comparison.
unsigned mirrored(unsigned relations);

}  // namespace riffle
