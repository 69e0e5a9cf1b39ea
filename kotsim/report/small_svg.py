"""Making matplotlib's SVG smaller, without a change that the eye can see."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from kotsim.store.layout import CHART_MARK

_SVG = "http://www.w3.org/2000/svg"
_COORDINATES = ("d", "x", "y", "width", "height")
_DECIMAL = re.compile(r"-?\d+\.\d+")
_AUTOMATIC_ID = re.compile(r"[\w.]+_\d+")


def shrink(svg: bytes, description: str) -> bytes:
    """Round coordinates to a tenth of a point, share styles, and drop the groups that do nothing."""
    root = fromstring(svg)
    classes: dict[str, str] = {}
    for element in root.iter():
        element.tag = _local(element.tag)
        element.attrib = {_local(key): _rounded(key, value) for key, value in element.items()}
        if style := element.attrib.pop("style", ""):
            element.set("class", classes.setdefault(style, f"s{len(classes)}"))
        element.tail = None
        if len(element):
            element.text = None
    small = Element("svg", root.attrib, xmlns=_SVG)
    SubElement(small, "metadata").text = CHART_MARK
    SubElement(small, "desc").text = description
    SubElement(small, "style").text = "".join(f".{name}{{{style}}}" for style, name in classes.items())
    small.extend(child for child in _ungrouped(root) if child.tag != "metadata")
    return tostring(small, encoding="unicode").replace(" />", "/>").encode() + b"\n"


def _local(name: str) -> str:
    """Leave out the namespace. Without xlink's, `href` is as SVG 2 has it."""
    return name if name.endswith("}space") else name.rpartition("}")[2]


def _rounded(key: str, value: str) -> str:
    if key not in _COORDINATES and (key != "transform" or "scale" in value or "matrix" in value):
        return value
    if value.startswith("rotate(-0 "):  # Level text, whose centre of rotation is no use.
        return "rotate(0)"
    short = _DECIMAL.sub(lambda number: f"{float(number[0]):z.1f}".removesuffix(".0"), value)
    return re.sub(r"\s*([MLCQz])\s*", r"\1", short) if key == "d" else short


def _ungrouped(parent: Element) -> Iterator[Element]:
    for child in parent:
        child[:] = list(_ungrouped(child))
        if _AUTOMATIC_ID.fullmatch(child.get("id", "")):
            del child.attrib["id"]
        if child.get("transform") == "rotate(0)":
            del child.attrib["transform"]
        yield from child if child.tag == "g" and not child.attrib else [child]
