// How a chart's parts look, in a page or in a file of their own.
#pragma once

namespace riffle::plot {

constexpr const char* kChartStyle = R"css(
text { fill: #566070; font-size: 12px; }
text.title { fill: #1c2430; font-size: 13px; }
tspan { font-size: 9.5px; }
.grid, .frame, .solid, .dashed, .dots { fill: none; stroke-linejoin: round; }
.grid { stroke: #e6e9ee; }
.frame { stroke: #566070; }
.solid, .dashed { stroke-width: 1.6; }
.solid:hover { stroke-width: 3; }
.dashed { stroke-dasharray: 5 4; }
.dots { stroke-width: 6; stroke-linecap: round; }
.cells, .bar { shape-rendering: crispEdges; }
)css";

}  // namespace riffle::plot
