"""What the `where` filter needs to read its columns as times, numbers or text."""
