"""Assignments for nbgrader, made from the exercises of an edition."""
