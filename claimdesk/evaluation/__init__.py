"""Metrics and benchmarks, run through the product's own pipeline."""
