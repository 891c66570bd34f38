"""How labelled items were drawn. A design makes a sample of the rows, and `by_unit` makes its units."""
