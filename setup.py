"""Finds the packages, as pyproject.toml cannot with `reducers` installed inside the other."""

from setuptools import find_packages, setup

built_in = find_packages(include=["reducers*"])
setup(
    package_dir={"gem_stream": "gem_stream", "gem_stream.reducers": "reducers"},
    packages=[
        *find_packages(include=["gem_stream*"]),
        *(f"gem_stream.{name}" for name in built_in),
    ],
)
