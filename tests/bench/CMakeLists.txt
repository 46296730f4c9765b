riffle_pytest(bench NEEDS riffle-bench-write)
