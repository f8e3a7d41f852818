"""Finding a cell's camera pose, table and floors from arms that an operator guides by hand."""
