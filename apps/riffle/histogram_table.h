// A histogram as a table with a row for each bin.
#pragma once

#include "apps/riffle/histogram_rows.h"
#include "apps/riffle/question.h"

namespace riffle::cli {

// Rows have no place for what falls in no bin, so that is told on standard error.
void write_histogram_table(HistogramRows& histogram, const Question& question);

}  // namespace riffle::cli
