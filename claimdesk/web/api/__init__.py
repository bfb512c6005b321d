"""The JSON API at /api/v1. One file a resource; each has a `blueprint`."""
