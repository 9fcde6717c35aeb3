"""The engine for problems with integers or definitions. It searches the inputs, and computes the rest."""
