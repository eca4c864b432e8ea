"""Reads templates.txt, whose head describes its syntax."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Template:
    text: str
    has_free_strides: bool


def split_outside_braces(text, separator):
    parts, depth = [""], 0
    for character in text:
        depth += (character == "{") - (character == "}")
        if character == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def first_field(text):
    """Returns the text before, inside and after the first pair of braces."""
    start = end = text.index("{")
    while text.count("{", start, end + 1) > text.count("}", start, end + 1):
        end = text.index("}", end + 1)
    return text[:start], text[start + 1 : end], text[end + 1 :]


def spelled_for(library, text):
    if library == "numpy":
        return text.replace("xp.", "np.")
    return text.replace("xp.", "torch.").replace("axis=", "dim=").replace("keepdims=", "keepdim=")


def read_templates():
    """Returns the templates by topic and library."""
    topics = {}
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if line.startswith("## "):
            topic = topics[line[3:]] = {"numpy": [], "torch": []}
        elif line and not line.startswith("#"):
            owner, text, remark = re.fullmatch(r"(both|numpy|torch) +(.*?)(?:  # (.*))?", line).groups()
            before, names, after = re.fullmatch(r"(.*?)(?:«(.*)»(.*))?", text).groups("")
            for library in topic if owner == "both" else [owner]:
                is_free = remark in ("free strides", f"free strides in {library}")
                texts = [spelled_for(library, before + name + after) for name in names.split() or [""]]
                topic[library] += [Template(text, is_free) for text in texts]
    return topics


TOPICS = read_templates()
