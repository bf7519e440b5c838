import ast
import hashlib
import sys

import pytest

from anchorqa.plan import code

FILES = {
    "stage": '"""A stage."""\nimport json\nfrom toy import near\n\ndef main():\n    from .lazy import Y\n',
    "near": "from toy.far import X\n",
    "far": "X = 1  # one\n",
    "lazy": "Y = 2\n",
    "other": "Z = 3\n",
}


@pytest.fixture
def hash_with(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "toy").mkdir()

    def compute(**changes):
        for name, text in ({"__init__": ""} | FILES | changes).items():
            (tmp_path / "toy" / f"{name}.py").write_text(text)
        for cached in (code.code_hash, code.module_file, code._read):
            cached.cache_clear()
        return code.code_hash("toy.stage")

    return compute


@pytest.mark.parametrize(
    "changes",
    [{"far": '"""Far."""\n\nX = (1)  # uno\n'}, {"other": "Z = 4\n"}, {"stage": FILES["stage"][15:]}],
)
def test_comments_layout_and_other_modules_leave_the_hash(hash_with, changes):
    assert hash_with(**changes) == hash_with()


@pytest.mark.parametrize(
    "changes", [{"far": "X = 2\n"}, {"far": "X = 1.0\n"}, {"far": "X = None\n"}, {"lazy": "Y = 0\n"}]
)
def test_an_edit_to_any_imported_module_changes_it(hash_with, changes):
    assert hash_with(**changes) != hash_with()
    assert "toy" not in sys.modules


def test_the_outline_is_the_same_on_every_python():
    tree = ast.parse('class A:\n    def f(self, x: int = 0):\n        return f"{x:<{x}} {x!r}é", u"", b""\n')
    assert hashlib.sha256(ascii(code.outline(tree)).encode()).hexdigest()[:12] == "7b03f0f83535"
