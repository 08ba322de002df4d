"""Communities through time: detected step by step or given with dates, then matched."""
