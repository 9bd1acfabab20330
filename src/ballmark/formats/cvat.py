"""CVAT's XML 1.1, for video or for images."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ballmark.errors import InputError
from ballmark.formats.atomic import write_bytes
from ballmark.formats.sightings import Sightings, ball_in_play, ball_names
from ballmark.formats.tables import MAX_BYTES, MAX_ROWS
from ballmark.formats.text import read_text
from ballmark.records import Track

_COORDINATES = {"box": ("xtl", "ytl", "xbr", "ybr"), "ellipse": ("cx", "cy"), "points": ("points",)}


def read_cvat(path: Path, image_size: tuple[int, int]) -> Sightings:
    root = _parse(path)
    try:
        _check_size(path, root, image_size)
        shapes = list(_shapes(root))
        balls = ball_names(path, (label for label, _, _ in shapes))
        rows = np.array([(int(frame), *_centre(shape)) for label, frame, shape in shapes if label in balls], float)
    except KeyError as error:
        raise InputError(f"{path} has an element without its {error}. Export it from CVAT again.") from error
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} has a broken number: {str(error)[:100]}. Export it from CVAT again.") from error
    if not len(rows):
        raise InputError(f"{path} has no boxes, ellipses or points. Mark the ball in CVAT, and export for video 1.1.")
    if (rows[:, 0] < 0).any() or (np.abs(rows) > 1e9).any():
        raise InputError(f"{path} has a frame or a coordinate out of range. Export it from CVAT again.")
    return ball_in_play(path, rows[:, 0].astype(int), rows[:, 1:])


def write_cvat(path: Path, track: Track, image_size: tuple[int, int] | None) -> None:
    """One track of points labelled `ball`, which is `outside` wherever the ball was not seen."""
    root = Element("annotations")
    SubElement(root, "version").text = "1.1"
    task = SubElement(SubElement(root, "meta"), "task")
    SubElement(task, "size").text = str(track.frame[-1] + 1)
    SubElement(task, "mode").text = "interpolation"
    SubElement(SubElement(SubElement(task, "labels"), "label"), "name").text = "ball"
    if image_size is not None:
        size = SubElement(task, "original_size")
        SubElement(size, "width").text, SubElement(size, "height").text = map(str, image_size)
    shapes = SubElement(root, "track", id="0", label="ball", source="auto")
    last = ""
    for frame, seen, (u, v) in zip(track.frame.tolist(), track.seen.tolist(), track.uv.tolist(), strict=True):
        # CVAT draws a shape on through later frames until one says that it has left.
        if points := f"{u:.3f},{v:.3f}" if seen else last:
            flags = {"outside": str(int(not seen)), "occluded": "0", "keyframe": "1", "z_order": "0"}
            SubElement(shapes, "points", {"frame": str(frame), "points": points, **flags})
        last = points if seen else ""
    ElementTree.indent(root)
    write_bytes(path, ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n")


def _parse(path: Path) -> Element:
    text = read_text(path, MAX_BYTES)
    # Entities, which can swell without bound or name other files, can only be declared in a document type.
    if "<!DOCTYPE" in text:
        raise InputError(f"{path} declares a document type, which CVAT never does. Remove it, or export again.")
    if text.count("<") > MAX_ROWS:
        raise InputError(f"{path} is past the limit of {MAX_ROWS:,} tags. Split it.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not well-formed XML: {error}. Export it from CVAT again.") from error
    if root.tag != "annotations":
        raise InputError(f"{path} is XML, but not CVAT's. Export it as 'CVAT for video 1.1'.")
    return root


def _check_size(path: Path, root: Element, image_size: tuple[int, int]) -> None:
    stated = [(size.findtext("width"), size.findtext("height")) for size in root.iter("original_size")]
    stated += [(image.get("width"), image.get("height")) for image in root.findall("image")]
    for width, height in stated:
        if width and height and (int(width), int(height)) != tuple(image_size):
            raise InputError(
                f"{path} was marked on a picture of {int(width)}x{int(height)}, but the camera is for "
                f"{image_size[0]}x{image_size[1]}. Calibrate on the video that was marked."
            )


def _shapes(root: Element) -> Iterator[tuple[str, str, Element]]:
    """Label, frame and element of each shape."""
    for parent in root:
        for shape in parent:
            if shape.tag in _COORDINATES and parent.tag == "track":
                yield parent.attrib["label"], shape.attrib["frame"], shape
            elif shape.tag in _COORDINATES and parent.tag == "image":
                yield shape.attrib["label"], parent.attrib["id"], shape


def _centre(shape: Element) -> tuple[float, float]:
    if "1" in (shape.get("outside"), shape.get("occluded")):
        return np.nan, np.nan
    listed = ",".join(shape.attrib[name] for name in _COORDINATES[shape.tag]).replace(";", ",")
    values = [float(value) for value in listed.split(",")]
    if len(values) % 2 or np.isnan(sum(values)):
        raise ValueError(f"{listed!r} is not pairs of coordinates")
    return 2 * sum(values[::2]) / len(values), 2 * sum(values[1::2]) / len(values)
