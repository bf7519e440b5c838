"""Stops an installation on a system that anchorqa does not run on, before its dependencies are fetched."""

import sys

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LinuxOnly(BuildHookInterface):
    def initialize(self, version, build_data):
        if sys.platform != "linux":
            sys.exit(f"anchorqa runs on Linux alone, and this is {sys.platform}. Use a container, or WSL.")
