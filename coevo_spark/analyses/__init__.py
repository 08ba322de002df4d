"""The measures, as DataFrame code that every engine runs."""
