"""Tables to images, with the pixel truth of every cell and text line."""

from gridsight.render.camera import Camera, Line, Shot
from gridsight.render.fonts import FONTS
from gridsight.render.generate import generate_table
from gridsight.render.look import Look, Paint, Rule
from gridsight.render.themes import LOOKS, draw_look

__all__ = ["FONTS", "LOOKS", "Camera", "Line", "Look", "Paint", "Rule", "Shot", "draw_look", "generate_table"]
