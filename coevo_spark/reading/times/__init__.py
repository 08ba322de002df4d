"""Times in any form, inferred once for a column and read as instants."""
