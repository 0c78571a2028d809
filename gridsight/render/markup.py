"""A table and a look as HTML. Cell text is escaped, and nothing else comes from the table."""

import random
import re
from html import escape

from gridsight.render.fonts import css_family
from gridsight.render.look import Look, Paint, Rule
from gridsight.render.ornaments import ornament
from gridsight.table.model import Cell, Table

_NUMBER = re.compile(r"[^\w]{0,3}\d[^A-Za-z]{0,24}[A-Za-z]{0,2}|[-–—]")
_TOTAL = re.compile(r"(sub|grand )?total|overall|average|net ", re.IGNORECASE)


class Markup:
    """Writes one table. `key` keeps its style rules apart from those of its neighbours on the page."""

    def __init__(self, table: Table, look: Look, key: str) -> None:
        self.table, self.look, self.key = table, look, key
        self.rng = rng = random.Random(look.seed)
        self.classes: dict[str, str] = {}
        body = list(enumerate(table.rows(), 1))[table.header_rows :]
        columns = range(1, table.width + 1)
        self.sections = {
            row
            for row, texts in body[:-1]
            if table.width > 1
            and texts[0]
            and (not any(texts[1:]) or table.cell(row, 1).column_span == table.width)
        }
        self.first_section = min(self.sections, default=table.height)
        self.totals = {row for row, texts in body if _TOTAL.match(texts[0])}
        self.numeric = {c for c in columns if _mostly_numbers([texts[c - 1] for _, texts in body[:50]])}
        self.aligns = {column: self._column_align(column) for column in columns}
        self.group_starts = {2} | {
            edge
            for s in table.spans
            if s.row <= table.header_rows
            for edge in (s.column, s.column + s.column_span)
        }
        every = rng.randint(3, 5)
        starts = {
            s.row for s in table.spans if s.column == 1 and s.row_span > 1 and s.row > table.header_rows
        }
        self.ruled = self.totals | (
            self.sections | starts or set(range(table.header_rows + 1, table.height, every))
        )
        self.stripe = rng.randrange(2)
        worded = [column for column in columns if column not in self.numeric]
        self.linked = {column for column in worded if rng.random() < 0.6} if look.link else set()
        self.marked = rng.choice(worded[:2]) if worded else 0
        short = [c for c in columns[1:] if all(len(texts[c - 1]) < 16 for _, texts in body)]
        self.pilled = rng.choice(short) if look.pills and short else 0

    def html(self) -> str:
        look, table = self.look, self.table
        rows: list[list[str]] = [[] for _ in range(table.height)]
        for cell in table.cells():
            rows[cell.row - 1].append(self._cell(cell))
        # A row that only spans from above cover would otherwise have no height.
        least = self._px(look.size * look.line_height)
        body = "".join(f"<tr>{''.join(cells)}</tr>" for cells in rows)
        caption = ""
        if table.title:
            style = self._type(look.title, look.header_font or look.font)
            style += f"text-align:{look.title_align};padding-bottom:{self.rng.uniform(0.25, 0.9):.2f}em"
            caption = f"<caption class={self._class(style)}><span>{escape(table.title)}</span></caption>"
        frame = self._class(
            f"background:{look.page};color:{look.body.ink};line-height:{look.line_height:.3f};"
            f"padding:{' '.join(f'{round(m * look.scale)}px' for m in look.margins)};"
            f"letter-spacing:{self._px(look.letter_spacing * look.size)};{self._type(look.body, look.font)}"
        )
        grid = self._class(
            f"border-collapse:{'separate' if look.spacing or look.radius else 'collapse'};"
            f"border-spacing:{self._px(look.spacing)};border-radius:{self._px(look.radius)};"
            + self._border("top", look.top_rule)
            + self._border("bottom", look.bottom_rule)
            + self._border("left", look.side_rule)
            + self._border("right", look.side_rule)
        )
        sheet = "".join(f".{name}{{{style}}}" for style, name in self.classes.items())
        sheet += f".{grid} tr{{height:{least}}}"
        return f"<div class={frame}><style>{sheet}</style><table class={grid}>{caption}{body}</table></div>"

    def _cell(self, cell: Cell) -> str:
        look = self.look
        header = cell.row <= self.table.header_rows
        paint = self._paint(cell, header)
        across, down = (length * look.size for length in look.padding)
        top = down + (look.section_gap * look.size if cell.row in self.sections else 0)
        align = self._align(cell, header)
        indented = cell.column == 1 and cell.row > self.first_section and align == "left"
        indented = indented and cell.row not in self.sections and cell.row not in self.totals
        left = across + (look.indent * look.size if indented else 0)
        style = (
            f"padding:{self._px(top)} {self._px(across)} {self._px(down)} {self._px(left)};"
            f"text-align:{align};"
            f"vertical-align:{look.header_vertical_align if header else look.vertical_align};"
            f"background:{paint.fill or 'none'};color:{paint.ink};"
            + self._type(paint, (header and look.header_font) or look.font)
            + self._borders(cell)
        )
        if look.equal_columns and cell.column_span == 1:
            style += f"width:{100 / self.table.width:.2f}%;"
        if not header and len(cell.text) < 18 and "\n" not in cell.text and _NUMBER.fullmatch(cell.text):
            style += "white-space:nowrap;"
        spans = (
            f" rowspan={cell.row_span} colspan={cell.column_span}"
            if cell.row_span * cell.column_span > 1
            else ""
        )
        return f"<td class={self._class(style)}{spans}>{self._content(cell, header, align)}</td>"

    def _content(self, cell: Cell, header: bool, align: str) -> str:
        look = self.look
        if not cell.text:
            return ""
        text = f"<span>{escape(cell.text)}</span>"
        if not header and cell.column == self.pilled and cell.row not in self.sections:
            pill = look.pills[sum(map(ord, cell.text)) % len(look.pills)]
            style = f"background:{pill.fill};color:{pill.ink};border-radius:1em;padding:.1em .6em;"
            return f"<div class={self._class(style + 'display:inline-block;white-space:nowrap')}>{text}</div>"
        for name in look.ornaments:
            if name in ("sort", "filter"):
                wanted = cell.row + cell.row_span - 1 == self.table.header_rows
            elif name == "leaders":
                wanted = not header and cell.column == 1 and align == "left" and 2 in self.numeric
            else:
                wanted = not header and cell.column == self.marked
            if wanted and cell.column_span == 1 and cell.row not in self.sections:
                return ornament(name, text, self.rng)
        return text

    def _paint(self, cell: Cell, header: bool) -> Paint:
        look = self.look
        if header:
            return _over(look.body, look.header)
        if cell.row in self.sections:
            return _over(look.body, look.section)
        paint = look.body
        if look.zebra and (cell.column if look.zebra_columns else cell.row) % 2 == self.stripe:
            paint = paint._replace(fill=look.zebra)
        if cell.row in self.totals:
            return _over(paint, look.total)
        if look.link and cell.column in self.linked and self.rng.random() < 0.85:
            paint = _over(paint, look.link)
        if cell.column == 1:
            return _over(paint, look.first_column)
        if look.highlights and self.rng.random() < look.highlight_share:
            return _over(paint, self.rng.choice(look.highlights))
        return paint

    def _borders(self, cell: Cell) -> str:
        look, table = self.look, self.table
        if look.spacing:
            sides = "".join(self._border(side, look.row_rule) for side in ("top", "right", "bottom", "left"))
            return f"{sides}border-radius:{self._px(look.radius)};"
        style, below, after = "", cell.row + cell.row_span, cell.column + cell.column_span
        if below <= table.header_rows:
            if not (rule := look.group_rule) or not look.trim_group_rules:
                style = self._border("bottom", rule if cell.text or look.column_rule else None)
            elif cell.column_span > 1 and cell.text:
                style = (
                    f"background-image:linear-gradient({rule.colour},{rule.colour});background-repeat:no-repeat;"
                    f"background-size:calc(100% - .8em) {max(1, int(rule.width * look.scale))}px;"
                    "background-position:bottom;"
                )
        elif below == table.header_rows + 1:
            style = self._border("bottom", look.header_rule)
        elif below in self.totals and look.total_rule:
            style = self._border("bottom", look.total_rule)
        elif below <= table.height and (look.ruled_rows == "all" or below in self.ruled):
            style = self._border("bottom", look.row_rule)
        header = cell.row <= table.header_rows
        ruled = {"all": True, "first": after == 2, "groups": after in self.group_starts, "body": not header}
        if after <= table.width and ruled.get(look.ruled_columns, header):
            style += self._border("right", look.column_rule)
        return style

    def _column_align(self, column: int) -> str:
        numeric, first = column in self.numeric, column == 1
        return {
            "type": "right" if numeric and not first else "left",
            "centre-numbers": "center" if numeric else "left",
            "stub-center": "left" if first else "center",
            "stub-right": "left" if first else "right",
            "column": self.rng.choice(["left", "center", "right" if numeric else "left"]),
        }.get(self.look.align, self.look.align)

    def _align(self, cell: Cell, header: bool) -> str:
        if cell.row in self.sections and cell.column_span > 1:
            return "center" if self.look.header_align == "center" and self.stripe else "left"
        if header and self.look.header_align != "same":
            return self.look.header_align
        if cell.column_span > 1 and self.look.align != "left":
            return "center" if header or cell.column > 1 else self.aligns[1].replace("cell", "left")
        align = self.aligns[cell.column]
        return self.rng.choice(["left", "center", "right"]) if align == "cell" else align

    def _type(self, paint: Paint, font: str) -> str:
        return (
            f"font-family:{css_family(font)};font-size:{self._px(self.look.size * paint.size)};"
            f"font-weight:{700 if paint.bold else 400};font-style:{'italic' if paint.italic else 'normal'};"
            + "text-decoration:underline;"
            * paint.underline
        )

    def _border(self, side: str, rule: Rule | None) -> str:
        return f"border-{side}:{self._px(rule.width)} {rule.style} {rule.colour};" if rule else ""

    def _px(self, length: float) -> str:
        return f"{length * self.look.scale:.2f}px"

    def _class(self, style: str) -> str:
        return self.classes.setdefault(style, f"{self.key}-{len(self.classes)}")


def _over(under: Paint, over: Paint) -> Paint:
    return over._replace(
        fill=over.fill or under.fill, ink=over.ink or under.ink, bold=over.bold or under.bold
    )


def _mostly_numbers(texts: list[str]) -> bool:
    filled = [text for text in texts if text]
    return 2 * sum(bool(_NUMBER.fullmatch(text)) for text in filled) > len(filled)
