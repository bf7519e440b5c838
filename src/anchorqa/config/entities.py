"""The `vectors`, `graph` and `line` settings of a wiki."""

from anchorqa.config.base import Section


class Vectors(Section):
    pass


class Graph(Section):
    pass


class Line(Section):
    pass
