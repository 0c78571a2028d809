"""What a vision model is asked when it reads a table. Training and reading use the very same string."""

_PROMPTS = {
    "html": "Write out the table in this image as HTML. Mark merged cells with rowspan and colspan.",
    "markdown": "Write out the table in this image as Markdown.",
    "latex": "Write out the table in this image as LaTeX. Mark merged cells with multirow and multicolumn.",
}
RECOGNITION_FORMATS = tuple(_PROMPTS)


def recognition_prompt(format: str) -> str:
    return f"{_PROMPTS[format]} Copy every cell exactly, and reply with the table alone."
