"""What stands around tables in a screenshot, and is not one. Each is drawn to a given width."""

import numpy as np
from painter import MONOSPACED, Painter
from PIL import Image, ImageDraw
from scenes import Scene


def heading(p: Painter, width: int) -> Scene:
    size, emphatic = round(p.size * p.rng.choice([1, p.rng.uniform(1, 1.9)])), p.rng.random() < 0.7
    text = p.words(width * p.size / size, p.rng.choice([1, 2, 4, 8]))
    scene = p.blank(p.length(text, size, emphatic) + 4, size * 1.45)
    p.write(scene, text, 2, size * 1.1, size, emphatic)
    return scene


def prose(p: Painter, width: int, scale: float = 1, count: int = 0, bullet: str = "") -> Scene:
    size, count = max(round(p.size * scale), 9), count or p.rng.randint(1, 6)
    pitch = size * p.rng.uniform(1.15, 1.7)
    last = range(count) if bullet else [count - 1]
    texts = [
        bullet.format(n + 1) + p.words(width, p.rng.randint(2, 12) if n in last else 60) for n in range(count)
    ]
    scene = p.blank(max(p.length(text, size) for text in texts) + 4, pitch * (count - 1) + size * 1.4)
    for row, text in enumerate(texts):
        p.write(scene, text, 2, pitch * row + size, size)
    return scene


def note(p: Painter, width: int) -> Scene:
    return prose(p, width, p.rng.uniform(0.8, 1), p.rng.choice([1, 1, 2, 3]))


def bullets(p: Painter, width: int) -> Scene:
    return prose(p, width, bullet=p.rng.choice(["•  ", "{}.  ", "- "]))


def picture(p: Painter, width: int) -> Scene:
    noise = np.random.default_rng(p.rng.getrandbits(32)).integers(
        0, 255, (p.rng.randint(2, 30),) * 2, np.uint8
    )
    size = int(width * p.rng.uniform(0.2, 1)), p.size * p.rng.randint(3, 14)
    return Scene(Image.fromarray(noise).resize(size, Image.Resampling.BICUBIC))


def chart(p: Painter, width: int) -> Scene:
    rng, size = p.rng, p.size
    scene = p.blank(max(width * rng.uniform(0.5, 1), 16 * size), size * rng.randint(9, 24))
    pen, (width, height) = ImageDraw.Draw(scene.image), scene.image.size
    floor, fill, step, pitch = (
        height - 2 * size,
        p.shade(60, 200),
        rng.choice([5, 20, 250]),
        rng.randint(3, 7) * size,
    )
    ruled, bars, labelled = (rng.random() < 0.65 for _ in range(3))
    for tick, y in enumerate(range(floor, size, -size * rng.randint(2, 4))):
        pen.line((3 * size, y, width if ruled else 3.3 * size, y), p.shade(30, 40))
        p.write(scene, str(tick * step), 0, y + size / 3)
    points = [(x, rng.uniform(2 * size, floor)) for x in range(4 * size, width - 3 * size, pitch)]
    for year, (x, y) in enumerate(points, rng.randint(1990, 2020)):
        p.write(scene, str(year), x, height - size / 2)
        if labelled:
            p.write(scene, str(rng.randint(1, 99)), x + size / 2, y - size / 2)
        if bars:
            pen.rectangle((x, y, x + pitch * 0.6, floor), fill)
    if not bars:
        pen.line(points, fill, 2)
    return scene


def cards(p: Painter, width: int) -> Scene:
    """A dashboard's key figures."""
    rng, size = p.rng, p.size
    count, lines = max(min(rng.randint(2, 5), width // (9 * size)), 1), rng.choice([2, 3, 3])
    scene, pitch, big = (
        p.blank(width, size * (2.1 * lines + 1.5)),
        width / count,
        round(size * rng.uniform(1.4, 2.2)),
    )
    fill, edge, first = p.shade(0, rng.choice([0, 15])), p.shade(0, 50), rng.random() < 0.3
    for x in np.arange(count) * pitch:
        ImageDraw.Draw(scene.image).rounded_rectangle(
            (x, 0, x + pitch - size, scene.image.height - 1), 5, fill, edge
        )
        for line in range(lines):
            figure = line == (not first)
            text = f"{rng.randint(1, 99999):,}" if figure else p.words(pitch - 3 * size, 3)
            p.write(scene, text, x + size, size * (2 + 2.1 * line + 0.3 * figure), big * figure, figure)
    return scene


def controls(p: Painter, width: int) -> Scene:
    """A search box and buttons, or a pager."""
    rng, size = p.rng, p.size
    scene, x = p.blank(width, size * rng.uniform(1.7, 2.6)), size / 2
    height, boxed = scene.image.height, rng.random() < 0.7
    search = [p.words(9 * size, rng.choice([1, 2])) for _ in range(rng.randint(1, 4))]
    pager = [f"Showing 1 to {rng.randint(5, 50)} of {rng.randint(51, 900)}", "Previous", *"123", "Next"]
    for index, text in enumerate(rng.choice([search, pager[rng.randint(0, 1) :]])):
        end = x + p.length(text) + size * (rng.choice([0, 8]) if index == 0 else 0)
        if end < width:
            if boxed and len(text) < 16:
                box = x - size / 2, 1, end + size / 2, height - 2
                ImageDraw.Draw(scene.image).rounded_rectangle(box, 3, p.shade(0, 20), p.shade(40, 130))
            p.write(scene, text, x, height / 2 + size / 3)
        x = max(end + size * rng.uniform(0.6, 1.6), (width - 16 * size) * (rng.random() < 0.25))
    return scene


def form(p: Painter, width: int) -> Scene:
    size, count, pitch = p.size, p.rng.randint(2, 6), p.size * p.rng.uniform(2.4, 3.4)
    scene = p.blank(26 * size, count * pitch)
    for y in np.arange(count) * pitch:
        p.write(scene, p.words(8 * size, 2), 0, y + size * 1.3)
        ImageDraw.Draw(scene.image).rounded_rectangle((10 * size, y, 25 * size, y + 1.9 * size), 3, None, 150)
        if p.rng.random() < 0.4:
            p.write(scene, p.words(12 * size, 2), 10.5 * size, y + size * 1.3)
    return scene


def code(p: Painter, width: int) -> Scene:
    rng, count, numbered = p.rng, p.rng.randint(4, 16), p.rng.random() < 0.4
    p = Painter(rng, p.texts, p.size, p.shade(0, rng.choice([15, 230])), MONOSPACED)
    forms = (
        "{} = {}|{} += 1  # {}|def {}({}):|for {} in {}:|if {} > 0:|return {}.{}()|import {}|{}: {},|</{}>| "
    )
    scene, depth, pitch = p.blank(p.size * rng.randint(30, 50), (count + 1) * p.size * 1.35), 0, p.size * 1.35
    for row in range(1, count + 1):
        text = rng.choice(forms.split("|")).format(*rng.choices(p.texts.everyday, k=2)).strip()
        if numbered:
            p.write(scene, str(row), p.size / 2, row * pitch)
        if text:
            p.write(scene, text, p.size * (0.5 + 3 * numbered + 2.4 * depth), row * pitch)
        depth = min(depth + 1, 3) if text.endswith(":") else max(depth - (rng.random() < 0.3), 0)
    return scene


def menu(p: Painter, height: int) -> Scene:
    rng, size = p.rng, p.size
    scene = p.blank(size * rng.randint(10, 18), height, p.shade(0, rng.choice([0, 20, 20, 220])))
    icons, pitch = rng.random() < 0.5, int(size * rng.uniform(1.5, 3.2))
    for y in range(2 * size, min(height, pitch * rng.randint(5, 22)), pitch):
        if icons:
            p.icon(scene, size, y)
        p.write(scene, p.words(scene.image.width - 4 * size, rng.choice([1, 2])), size * (1 + 2 * icons), y)
    return scene


def toolbar(p: Painter, width: int) -> Scene:
    rng, size = p.rng, p.size
    scene = p.blank(width, size * rng.uniform(1.7, 3.6), p.shade(0, rng.choice([0, 30, 30, 220])))
    pen, height, boxed, icons = (
        ImageDraw.Draw(scene.image),
        scene.image.height,
        rng.random() < 0.3,
        rng.random(),
    )
    x, baseline, gap = (
        size,
        height / 2 + size / 3,
        size * rng.choice([rng.uniform(1, 3)] * 3 + [rng.uniform(4, 12)]),
    )
    for _ in range(rng.choice([1, 2, 3, 5, 8, 30])):
        if x > width - 4 * size:
            break
        if rng.random() < icons**3:
            end = p.icon(scene, x, baseline)
        else:
            end = p.write(scene, p.words(width - x, rng.choice([1, 1, 1, 3])), x, baseline)
        if boxed:
            end += size * rng.choice([0, 0, 0, 20])
            pen.rounded_rectangle((x - size / 3, height * 0.1, end + size / 3, height * 0.9), 3, None, 150)
        x = max(end + gap, (width - 7 * size) * (rng.random() < 0.12))
    pen.line((0, height - 1, width, height - 1), p.shade(0, 70))
    return scene


def ribbon(p: Painter, width: int) -> Scene:
    """An office program's groups of commands, stacked in rows."""
    rng, size = p.rng, p.size
    rows, pitch, icons = rng.choice([2, 3, 3]), size * rng.uniform(1.5, 2.2), rng.choice([0, 0.5, 1])
    scene, x = p.blank(width, pitch * (rows + 1), p.shade(0, 20)), size
    for _ in range(rng.randint(4, 14)):
        start, ends = x, [x + 3 * size]
        if rng.random() < icons / 2:
            p.icon(scene, x, pitch * 1.5, 2.4)
            ends.append(p.write(scene, p.words(6 * size, 1), x, pitch * 1.5 + size * 1.4))
        else:
            for row in range(1, rows + 1):
                left = p.icon(scene, x, row * pitch) + size / 3 if rng.random() < icons else x
                ends.append(p.write(scene, p.words(9 * size, rng.choice([1, 2])), left, row * pitch))
        x = max(ends) + size * rng.uniform(1, 4)
        if rng.random() < 0.6:
            ImageDraw.Draw(scene.image).line(
                (x - size / 2, 3, x - size / 2, pitch * (rows + 0.8)), p.shade(30, 60)
            )
            p.write(scene, p.words(x - start, 1), start + size / 2, pitch * (rows + 0.8), max(size - 2, 9))
        if x > width - 10 * size:
            break
    return scene
