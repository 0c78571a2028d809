"""Tables among other things: on a page, and in a program's window."""

import blocks
from painter import Painter
from scenes import Scene


def page(p: Painter, tables: list[Scene]) -> Scene:
    """Tables with a heading close above or notes close below."""
    rng, parts = p.rng, []
    width = max(table.image.width for table in tables)
    wider = width * rng.choice([1, 1, 1.5, 2])
    for table in tables:
        if rng.random() < 0.3:
            parts.append(blocks.prose(p, wider))
        if rng.random() < 0.7 or len(tables) > 1:
            parts.append(blocks.heading(p, width))
        parts.append(table)
        parts += [
            make(p, w) for make, w in ((blocks.note, width), (blocks.prose, wider)) if rng.random() < 0.45
        ]
    body = p.joined(parts, gap=rng.choice([0.4, 1.2]), centred=rng.random() < 0.4)
    body = p.framed(body, *(rng.choice([0, 1, rng.uniform(0, 8)]) for _ in range(4)))
    return with_bars(p, body) if rng.random() < 0.25 else body


def window(p: Painter, tables: list[Scene]) -> Scene:
    rng = p.rng
    if tables and rng.random() < 0.35:
        lines = max(tables[0].image.height // int(1.5 * p.size), 1)
        other = (
            tables.pop() if len(tables) > 1 else blocks.prose(p, p.size * rng.randint(18, 70), count=lines)
        )
        tables[0] = p.joined(rng.sample([tables[0], other], 2), gap=4, least=1, sideways=True)
    width = max(
        [p.size * rng.randint(25, 90) * (rng.random() < 0.6 or not tables)] + [t.image.width for t in tables]
    )
    kinds = [
        blocks.prose,
        blocks.bullets,
        blocks.picture,
        blocks.chart,
        blocks.cards,
        blocks.form,
        blocks.code,
    ]
    parts = [
        make(p, width) for make in rng.choices(kinds, [5, 1, 1, 2, 2, 1, 1], k=rng.randint(not tables, 3))
    ]
    for table in tables:
        above = [make for make in (blocks.heading, blocks.cards, blocks.controls) if rng.random() < 0.45]
        below = rng.choice([[], [], [blocks.controls], [blocks.note]])
        own = [
            *(make(p, table.image.width) for make in above),
            table,
            *(m(p, table.image.width) for m in below),
        ]
        parts.append(p.joined(own, gap=1.3, least=0.2))
    body = p.joined(rng.sample(parts, len(parts)), gap=2.2, least=0.6)
    if not tables and rng.random() < 0.4:
        return body
    body = p.framed(
        body, rng.uniform(0.5, 5), rng.uniform(0.5, 2), *(rng.choice([1, 3, 20]) for _ in range(2))
    )
    if rng.random() < 0.6:
        sides = [blocks.menu(p, body.image.height), body]
        body = p.joined(sides if rng.random() < 0.8 else sides[::-1], gap=1, sideways=True)
    return with_bars(p, body)


def with_bars(p: Painter, body: Scene, office: bool = False) -> Scene:
    width, rng = body.image.width, p.rng
    above = [blocks.toolbar(p, width) for _ in range(rng.randint(1, 3))]
    if rng.random() < (0.7 if office else 0.08):
        above += [blocks.ribbon(p, width), blocks.toolbar(p, width)][: rng.choice([1, 2, 2])]
    return p.joined(
        [*above, body, *(blocks.toolbar(p, width) for _ in range(rng.randint(0, 1 + office)))], gap=0
    )
