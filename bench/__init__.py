"""The benchmarks behind docs/benchmarks.md. `bench/run` sets them up and starts them."""
