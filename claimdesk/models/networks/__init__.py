"""The three base architectures, cut down to inference on frozen weights.

They start in a fraction of the time that importing transformers takes, and run in int8 or
bfloat16. tests/models/test_networks.py holds each of them to the transformers results.
"""
