riffle_pytest(report NEEDS riffle-replay)
