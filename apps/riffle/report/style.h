// The report's style sheet. It uses only the fonts that the reader's system has.
#pragma once

namespace riffle::report {

constexpr const char* kStyle = R"css(
body { max-width: 984px; margin: 0 auto; padding: 28px 20px 48px; background: #fff; color: #1c2430;
  font: 15px/1.45 system-ui, "Liberation Sans", Helvetica, Arial, sans-serif; }
h1, h3, header p, dd { overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 26px; }
h2 { margin: 32px 0 14px; padding-bottom: 4px; border-bottom: 1px solid #d9dee5; font-size: 19px; }
h3 { margin: 0 0 4px; font-size: 15px; }
header p, dt, figcaption, footer { margin: 0; color: #566070; }
dl { display: flex; flex-wrap: wrap; gap: 10px; margin: 18px 0 0; }
dl div { flex: 1 1 auto; padding: 10px 14px; border-radius: 6px; background: #f2f4f7; }
dt, figcaption, .legend, table, footer { font-size: 13px; }
dd { margin: 0; font-size: 19px; font-weight: 600; }
section { display: grid; grid-template-columns: 1fr 1fr; gap: 24px; }
figure { margin: 0; min-width: 0; break-inside: avoid; }
.full, section > p { grid-column: 1 / -1; margin: 0; }
svg { display: block; width: 100%; }
.legend { display: flex; flex-wrap: wrap; justify-content: center; gap: 0 16px; margin: 2px 0 6px;
  padding: 0; list-style: none; print-color-adjust: exact; }
.legend i { display: inline-block; width: 20px; margin-right: 6px; vertical-align: middle; }
.legend .ramp { width: 140px; height: 10px; margin-left: 6px; }
details { margin-bottom: 12px; overflow-x: auto; }
summary { cursor: pointer; font-weight: 600; }
table { margin-top: 6px; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 8px; border-bottom: 1px solid #e6e9ee; text-align: right; }
#steps table { width: 100%; }
#steps td { white-space: nowrap; }
#fields th, #fields td { text-align: left; }
footer { margin-top: 28px; }
@media (max-width: 720px) {
  section { grid-template-columns: 1fr; }
  .full { overflow-x: auto; }
  .full svg { min-width: 680px; }
}
)css";

}  // namespace riffle::report
