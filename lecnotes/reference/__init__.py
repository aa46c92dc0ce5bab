"""The generated parts of the reference pages, made from source files with no Sphinx or torch."""
