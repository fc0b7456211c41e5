"""The `report` command: one page, and one table, of all that a profile's folder holds."""
