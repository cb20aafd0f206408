"""Throw-away OpenSearch and Redis servers on loopback, for the demo, the tests and the benchmarks."""
