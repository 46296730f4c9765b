// Counts, sizes and times as people type and read them. None of it uses the locale.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace riffle::terminal {

// A whole number such as "1000", "1_000", "1e6", "16M" or "1.5GiB". K, M, G and T are powers of
// 1024, in either case, with or without "B" or "iB". Throws an Error for anything else.
uint64_t parse_count(std::string_view text);

std::string format_count(uint64_t count);                  // "1,048,576"
std::string format_bytes(uint64_t bytes);                  // "512 B", "1.50 GiB"
std::string format_rate(uint64_t bytes, double seconds);   // "850 MiB/s"
std::string format_seconds(double seconds);                // "3.20 ms", "12.5 s", "2 min 05 s"
std::string format_fixed(double value, int decimals);      // "1.05"
std::string format_significant(double value, int digits);  // "0.001234", "1.2e-30"

// A count, or a sum of weights.
std::string format_amount(double amount);

// "1 step", "1,000 steps".
std::string counted(uint64_t count, std::string_view noun);

}  // namespace riffle::terminal
