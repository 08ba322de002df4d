"""What predicts a link, the start and the end of a tie, and a person's leaving."""
