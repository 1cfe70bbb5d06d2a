"""Hooks for the calls that read a table: binning and prediction."""


def install() -> None:
    """Both are still LightGBM's own."""
