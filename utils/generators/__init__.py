"""Generators of valid pipelines, each aimed at another part of the compiler."""
