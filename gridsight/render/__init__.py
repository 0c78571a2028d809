"""Tables to images, with the pixel truth of every cell and text line."""

from gridsight.render.camera import Camera
from gridsight.render.fonts import FONTS
from gridsight.render.generate import generate_table
from gridsight.render.look import Look, Paint, Rule
from gridsight.render.shot import Line, Shot
from gridsight.render.themes import LOOKS, draw_look
from gridsight.render.wear import WEAR, wear

__all__ = [
    "FONTS",
    "LOOKS",
    "WEAR",
    "Camera",
    "Line",
    "Look",
    "Paint",
    "Rule",
    "Shot",
    "draw_look",
    "generate_table",
    "wear",
]
