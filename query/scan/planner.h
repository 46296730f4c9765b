// Chooses the way to an answer: the key, a further index, the ID index, or a scan. Each choice is
// noted, with its reason, in the execution's plan.
//
// A cost is in bytes: those read, and for all other work as many as could be read in that time.
#pragma once

#include "query/scan/selection.h"

namespace riffle {

// The further index to follow to the blocks of a selection's records, if that costs less than going
// by their keys and zones. `fields` are those wanted of the records.
std::optional<FieldRange> choose_index(StepReader& step, const Selection& selection,
                                       const FieldList& fields);

// The same for the ID index, and those records of `among` that have one of so many IDs.
bool chooses_id_index(StepReader& step, const Selection& among, const FieldList& fields,
                      size_t ids);

struct IdCosts {
  double by_index;
  double by_scan;
};
// What that choice rests on.
IdCosts id_costs(StepReader& step, const Selection& among, const FieldList& fields, size_t ids);

// The range of sorted values that can stand in for a selection's records, if there is one and it is
// cheaper. The question is how many, or how much of a weight, lie between so many cuts of a column.
// `weight` may be null.
std::optional<FieldRange> answering_index(StepReader& step, const Selection& selection,
                                          const Column& column, const Column* weight, size_t cuts);

// The records that are left to look at once keys, bounds and zones have ruled out what they can.
// Finding out reads only indexes and zone maps.
uint64_t rows_to_scan(StepReader& step, const Selection& selection);

}  // namespace riffle
