"""Local search over linear rows, in which a row that stays broken gains weight until it is worth mending."""
