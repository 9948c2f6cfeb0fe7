"""What a sentence says, as far as rules can tell: its words, its figures and what it denies."""
