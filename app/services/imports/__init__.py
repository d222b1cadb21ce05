"""Importing files: reading them, placing their data in wells, and reporting what was done."""
