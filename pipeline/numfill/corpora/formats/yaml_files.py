"""Read and write YAML 1.2: recipes, overrides, site profiles and prompt files.

`yes`, `no`, `on` and `off` are read as text. pydantic makes them booleans where a key needs one.
"""

import io
from pathlib import Path
from typing import Any

import regex
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from numfill.corpora.formats.data_file import DataFile
from numfill.corpora.formats.decoding import read_text
from numfill.errors import NumfillError

_MAX_VALUES = 100_000
# Text copied from a web page may be indented with no-break spaces, which YAML takes for letters.
_LAYOUT_SPACES = regex.compile(r"(?m)^[ \xa0-]++|:[ \xa0]++")


def read_yaml_mapping(path: Path) -> dict[Any, Any]:
    file = DataFile(path)
    text = _LAYOUT_SPACES.sub(lambda spaces: spaces[0].replace("\xa0", " "), read_text(file))
    content = parse_yaml(text, str(file))
    if not isinstance(content, dict):
        raise NumfillError(f"{file}: expected `key: value` lines")
    return content


def parse_yaml(text: str, origin: str) -> Any:
    """`origin` names the file or the override in an error."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    try:
        return yaml.load(text)
    except MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise NumfillError(f"{origin}{line}: not valid YAML: {error.problem}") from error
    except (YAMLError, ValueError, LookupError, AssertionError, RecursionError) as error:
        # ruamel.yaml lets Python's errors through for a bad tagged value or `%YAML` line.
        raise NumfillError(f"{origin}: not valid YAML: {error}") from error


def dump_yaml(content: Any, *, for_people: bool = False) -> str:
    """Write plain values in block style, with the keys in their given order.

    Unless it is only `for_people` to read, it is ASCII, so that odd spaces read back unchanged.
    """
    yaml = YAML(typ="safe", pure=True)
    yaml.allow_unicode = for_people
    yaml.default_flow_style = False
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.width = 1_000_000  # A long path is easier to read and to copy on one line.
    text = io.StringIO()
    yaml.dump(content, text)
    return text.getvalue()


class _KeepsSpelling:
    """A number whose `str` is what the user typed.

    The parser cannot know whether a key takes a number or text. For a text key pydantic calls
    `str`, so `account: 012345` and `revision: 1.10` keep their zeros.
    """

    spelling: str

    def __str__(self) -> str:
        return self.spelling


class _SpeltInt(_KeepsSpelling, int):
    pass


class _SpeltFloat(_KeepsSpelling, float):
    pass


class _Constructor(SafeConstructor):
    """Turns the parsed nodes into plain Python values."""

    def construct_document(self, node: Node) -> Any:
        _check_nodes(node)
        return super().construct_document(node)

    def construct_object(self, node: Node, deep: bool = False) -> Any:
        if not isinstance(node, ScalarNode):
            return super().construct_object(node, deep)
        if node.tag == "tag:yaml.org,2002:timestamp":
            return node.value  # No key takes a date, but a folder may be named 2026-01-31.
        value = super().construct_object(node, deep)
        if isinstance(value, bool) or not isinstance(value, int | float):
            return value
        number = _SpeltInt(value) if isinstance(value, int) else _SpeltFloat(value)
        number.spelling = node.value
        return number


def _check_nodes(root: Node) -> None:
    """Refuse repeated keys, and aliases that let a few lines stand for a huge or endless file."""
    waiting = [root]
    count = 1
    while waiting:
        node = waiting.pop()
        children = []
        if isinstance(node, MappingNode):
            _refuse_repeated_keys(node)
            children = [child for pair in node.value for child in pair]
        elif isinstance(node, SequenceNode):
            children = node.value
        waiting += children
        count += len(children)
        if count > _MAX_VALUES:
            raise YAMLError(f"it holds or repeats more than {_MAX_VALUES:,} values")


def _refuse_repeated_keys(mapping: MappingNode) -> None:
    """The library's check skips a mapping that has a `<<`, and prints values that may be secret."""
    seen = set()
    for key, _ in mapping.value:
        if not isinstance(key, ScalarNode):
            raise MarkedYAMLError(problem="a key must be text", problem_mark=key.start_mark)
        if key.value in seen:
            problem = f"`{key.value}` is given twice"
            raise MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        seen.add(key.value)
