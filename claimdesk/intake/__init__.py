"""Files, feeds and pages, turned into claims and reports."""
