"""Any text as ASCII LaTeX that pdflatex sets without extra packages."""

import re
import unicodedata

SYMBOLS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # or a preceding \\ takes them as its own
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "-": "-{}",  # two hyphens would join into a dash
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    "\N{LEFT SINGLE QUOTATION MARK}": "{`}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "“": "{``}",
    "”": "''",
    "\N{LATIN SMALL LETTER DOTLESS I}": r"{\i}",
}
MATHS = {
    "×": "times", "±": "pm", "≤": "leq", "≥": "geq", "≈": "approx", "→": "to", "·": "cdot", "∞": "infty",
    "†": "dagger", "‡": "ddagger",
}  # fmt: skip
LETTERS = {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L"}
T1_LETTERS = {"ð": "dh", "Ð": "DH", "þ": "th", "Þ": "TH", "đ": "dj", "Đ": "DJ"}
ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u", "\u0307": ".",
    "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0323": "d", "\u0326": "c", "\u0327": "c",
    "\u0328": "k",
}  # fmt: skip
GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
IN_T1 = r"{\fontencoding{T1}\selectfont%s}"

REPLACEMENTS = {
    **SYMBOLS,
    "−": "$-$",
    "°": r"$^\circ$",
    **{character: f"$\\{name}$" for character, name in MATHS.items()},
    **{character: f"{{\\{name}}}" for character, name in LETTERS.items()},
    **{character: IN_T1 % f"\\{name}" for character, name in T1_LETTERS.items()},
}


def escape(text: str) -> str:
    """A character that pdflatex has no glyph for is written as its code point, such as [U+4E2D]."""
    composed = unicodedata.normalize("NFKC", " ".join(text.split()))
    return re.sub(r"-\{\}(?!-)", "-", "".join(map(_character, composed)))


def _character(character: str) -> str:
    if character in REPLACEMENTS:
        return REPLACEMENTS[character]
    if " " <= character <= "~":
        return character
    if character in GREEK:
        name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
        return f"$\\{name.capitalize() if character.isupper() else name}$"
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if not (marks and letter.isascii() and letter.isalpha() and set(marks) <= ACCENTS.keys()):
        return f"{{[}}U+{ord(character):04X}{{]}}"
    for mark in marks:
        letter = f"\\{ACCENTS[mark]}{{{letter}}}"
    return IN_T1 % letter if "\u0328" in marks else letter  # only T1 has the ogonek
