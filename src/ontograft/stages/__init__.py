"""The stages of the pipeline: a package for each, with its Protocol, and a file for each method."""
