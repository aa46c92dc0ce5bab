"""The command."""

import argparse


def define(parser: argparse.ArgumentParser) -> None:
    """Give the command its options and its action."""
