"""The benchmarks behind `barpoint bench`."""
