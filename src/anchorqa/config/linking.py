"""The `linkers` section."""

from anchorqa.config.base import Section


class Linker(Section):
    pass
