"""One module or folder for each question: its DataFrame functions, its tables, and its stage."""
