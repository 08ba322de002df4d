"""Which of two kinds of event comes first between the same two people? See docs/pair-order.md."""
