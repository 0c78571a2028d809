"""How the label of a table or a figure begins, in the languages that reports are commonly written in."""

import re

_NUMBER = r"\.?\s*(?:[A-Z]{0,3}[-. ]?\d+|(?-i:[IVX]+|[A-Z])\b)(?:[-.–]?\d+)*[a-z]?\b"
_TABLE = "table|tab|tableau|tabelle|tabla|tabella|tabela|tabel|tabell|cuadro|exhibit|schedule|таблица|表|표"
_FIGURE = "figure|fig|chart|graph|abbildung|abb|figura|figuur|graphique|gráfico|рисунок|图|図"

_LABEL = re.compile(
    rf"(?:(?:appendix|annex|supplementary) )?(?:(?:{_TABLE}){_NUMBER}|table[.:] )", re.IGNORECASE
)
FIGURE_CAPTION = re.compile(rf"(?:{_FIGURE}){_NUMBER}", re.IGNORECASE)
_LONGEST = 600


def is_caption(text: str) -> bool:
    """A sentence that begins "Table 2 shows" is not one."""
    label = _LABEL.match(text)
    return bool(label and len(text) <= _LONGEST and not text[label.end() :].lstrip(" ,")[:1].islower())
