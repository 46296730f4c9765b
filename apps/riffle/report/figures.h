// The report's charts, as HTML. Where there is nothing to draw, a sentence says why.
#pragma once

#include <string>

#include "apps/riffle/report/history.h"
#include "apps/riffle/report/spectrum.h"

namespace riffle::report {

// The spectrum at a few steps, also weighted, the spectrum at all steps, and the cuts.
std::string key_figures(const History& history, const Spectrum& spectrum);

// The fullest and emptiest owner at each step, and every owner at the worst.
std::string balance_figures(const History& history);

// Bytes shuffled and stored, for a step and for a record.
std::string byte_figures(const History& history);

}  // namespace riffle::report
