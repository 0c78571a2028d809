"""Tells a program's own wording from its values in `print("Total:", x)` and `print(f"The total is {x}.")`."""

import ast
import re

_INTRODUCES_A_VALUE = re.compile(r"^$|[:=]\s*$|\b(is|are|was|were)\s+$")


class Worded(str):
    """Prints as the program wrote it, and holds the value that it words, if any."""

    values: tuple[object, ...]

    def __new__(cls, start: str, end: str, *values: object) -> "Worded":
        self = super().__new__(cls, start + "".join(map(format, values)) + end)
        self.values = values
        return self


#: What a program that went through `mark_wording` needs among its globals.
GLOBALS = {"__worded__": Worded}


def mark_wording(program: ast.Module) -> None:
    for node in ast.walk(program):
        match node:
            case ast.Call(ast.Name("print"), arguments):
                has_values = not all(isinstance(argument, ast.Constant) for argument in arguments)
                arguments[:] = [_marked(argument, has_values) for argument in arguments]
    ast.fix_missing_locations(program)


def _marked(argument: ast.expr, beside_values: bool) -> ast.expr:
    match argument:
        case ast.Constant(str(text)) if beside_values or text.rstrip().endswith(":"):
            return _worded(argument, text, "")
        case ast.JoinedStr(parts) if sum(isinstance(part, ast.FormattedValue) for part in parts) == 1:
            field = next(part for part in parts if isinstance(part, ast.FormattedValue))
            start, _, end = "".join(
                str(p.value) if isinstance(p, ast.Constant) else "\0" for p in parts
            ).partition("\0")
            unit = "%" if end.startswith("%") else ""
            end = end.removeprefix(unit)
            if _INTRODUCES_A_VALUE.search(start) and end.strip() in ("", "."):
                is_bare = not unit and field.format_spec is None and field.conversion == -1
                value = field.value if is_bare else ast.JoinedStr([field, ast.Constant(unit)])
                return _worded(argument, start, end, value)
    return argument


def _worded(place: ast.expr, start: str, end: str, *values: ast.expr) -> ast.expr:
    call = ast.Call(ast.Name("__worded__", ast.Load()), [ast.Constant(start), ast.Constant(end), *values], [])
    return ast.copy_location(call, place)
