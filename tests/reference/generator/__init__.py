"""Draws random worksheets, and computes with NumPy what each of their names must hold."""
