"""What people do with a desk. Each function owns its transactions."""
