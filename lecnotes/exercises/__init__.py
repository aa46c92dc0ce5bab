"""The checkers of the coding exercises, one module for each chapter."""
