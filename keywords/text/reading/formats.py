"""The formats that a text may be in, and the signs of each.

A format is a module here with a function `read(text) -> Document`. It takes out what belongs to its format,
and gives the title if it finds one. A sign is only a hint, so it must leave any other text as it is. Formats
combine, as in a mail in HTML that holds a stack trace. A module and its parser load at the first sign.

A pattern makes a repeated group atomic, not possessive: Python before 3.11.5 matches `(?:ab)++` wrongly.
"""

from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

from swkeys.keywords.text.reading.signs import BEYOND_ASCII, START, EndSign, Formats, Sign

GAP = " | "
"""Stands where words were taken out of a sentence, so that those on either side don't form a phrase."""

CAPITAL = "[A-ZÀ-ÞĀĆČĐĒĞĪİĽŁŇŌŐŘŚŞŠȘȚŪŹŻŽΑ-ΩЁ-Я]"
FAREWELL = (
    r"(?:(?i:(?:(?:many )?thanks|thank you)(?: (?:again|a lot|in advance|so much|very much|kindly|all"
    r"|for (?:your|the|any) \w+))?(?:,? (?:and|&) (?:kind |best )?regards)?|(?:with )?(?:(?:very )?(?:kind"
    r"|best|warm)(?:est)? )?(?:regards|wishes|rgds)|(?:all (?:the )?)?best|signed|warmly"
    r"|(?:yours )?(?:sincerely|faithfully|truly|respectfully|cordially|gratefully)(?: yours)?|yours|cheers"
    r"|thx|tia|ta|take care|(?:talk|speak) soon|much appreciated|appreciate it|have a (?:good|great"
    r"|nice) \w+|v/r|(?:mit )?(?:freundliche[nm]?|viele|beste[n]?|liebe|schöne|herzliche) gr(?:ü|ue|u)(?:ß"
    r"|ss)(?:en?)?|gru(?:ß|ss)|grüße|danke|vielen dank|(?:bien )?cordialement|cdlt|merci(?: d'avance"
    r"| beaucoup)?|bien à vous|salutations|(?:un )?saludos?(?: cordiales)?|atentamente|(?:muchas )?gracias"
    r"|atenciosamente|obrigad[oa]|abraços?|(?:cordiali |distinti )?saluti|grazie"
    r"|(?:met )?vriendelijke groet(?:en)?|groet(?:en|jes)|mvg|mvh|(?:med )?vänliga hälsningar|pozdrawiam"
    r"|с уважением|спасибо)|[BK][Rr]|[LV]G|M[fF]G)"
)
SYSTEM_HEADING = (
    r"\n[ #*]{0,8}+(?=[ABCDEHOPSTVYM])(?:(?:(?:Your|My) )?(?i:(?:system|device|environment|platform|version"
    r"|debug|technical|browser|host)s?(?: (?:info\w*|details|data))?|(?:desktop|smartphone) \(please.*"
    r"|extensions \(\d+\)|a/b experiments)[ :*]*+(?=\n)|(?=(?:OS|App|Browser|VS Code"
    r"|Extension) [Vv]ersion:))"
)

_OPENING = 3000
_LETTERS = ascii_letters + BEYOND_ASCII

_HTML = Sign("html", r"<(?:/[a-zA-Z]|[bBhH][rR]\b|[pP]>|li>|!|(?:img|div|p) )", ("<", "/!bBhHpPlid"))
_FORMULAS = Sign("formulas", r"\$(?![\d,.]++ [a-z]{2})[^$]{1,2000}\$(?!\d)", ("$",))
_SOCIAL = (
    Sign("social", r"#(?<!\w#)[^\W\d]", ("#", _LETTERS), reach=_OPENING),
    Sign("social", r"@(?<![^\s(.]@)\w", (START + " \n(.", "@"), reach=_OPENING),
)
_MAIL_LINE = (
    r"\n(?=[A-Z>-])(?:>|-- ?\n|-+ ?(?:Orig|Forw)|Sent\b|Get Outlook|On .{9,200}wrote:"
    r"|(?:To|Date|Subject|From|Betreff|Objet|Asunto) ?:|Th(?:is|e information)\b.{0,40}(?:e-?mail|message)"
    r"|CONFIDENTIAL|(?i:disclaimer|(?:phone|tel|mobile|cell|[mtp])[.:] ?[+(\d]))"
)
_SIGN_OFF_LINE = rf"\n *+(?=[A-ZСtrcb][^\n]{{1,50}}+(?:\n|\Z)){FAREWELL}(?:[,.!:]|\n|\Z| [A-Z])"

_MARKUP = (
    Sign(
        "mime",
        r"\n(?:Content-[Tt]ype|M[Ii][Mm][Ee]-Version|Received|Message-I[Dd]):",
        ("\n", "CMR", "oIie"),
        reach=_OPENING,
    ),
    Sign("front_matter", r"\n(?:---|\+\+\+)[ \t]*(?:\n|\Z)", ("\n", "-+", "-+"), reach=_OPENING),
    Sign("subtitles", r">(?<=-->) *\d+:\d", ("-", "-", ">"), reach=_OPENING),
    Sign("wiki", r"\{(?:code|noformat|quote|panel|color)[:}]", ("{", "cnqp", "oua")),
    Sign(
        "wiki",
        r"\[(?:/(?i:code|quote|url|b)\]|~\w|[^\[\]|\n]{1,80}\|http)",
        ("[", "/~"),
        ("|", "h", "t"),
        reach=_OPENING,
    ),
    Sign(
        "shortcodes",
        r"\[(?:/[a-z][\w-]*\]|[a-z][\w-]*+ [\w-]+=|(?<![^\n]\[)[a-z]++_\w+\])",
        ("[", ascii_lowercase + "/"),
    ),
    Sign("shortcodes", r"\{\{[<%]", ("{", "{", "<%")),
    Sign("notes", r"\[(?:\[[^\W\d]|(?<=!\[)\[|\[\d{4}-|!(?<=> \[!))", ("[", "[!")),
    Sign("notes", r"%%", ("%", "%")),
    Sign("notes", r"\^(?<=\s\^)[\w-]{3,40}(?:\n|\Z)", (" \n", "^", ascii_letters + digits)),
    Sign("cut_code", r"```|~~~", ("`~", "`~", "`~"), reach=_OPENING),
    Sign("cut_code", r"\n(?<=[;{}\[)]\n)|\n(?<=[\"\d}\]],\n)", (";{}[),", "\n"), reach=500),
    Sign("markdown", r"`[^`']{1,200}`|```", ("`",)),
    Sign("markdown", r"\](?:\([^\s()]*[/.#]|: +<?(?:http|[./]))", ("]", "(:")),
    Sign("markdown", r"#(?<![^\n]#)#{0,5} +[^\sa-z]", (START + "\n", "#", " #")),
    Sign("markdown", r"\*\*\w[^*\n]{1,200}\*\*", ("*", "*"), reach=_OPENING),
    Sign("markdown", r"~(?<![^\n]~)~~\w", ("~", "~", "~")),
    Sign("escaped_html", r"&lt;/(?:p|div|li|a|b|strong)&gt;", ("t", ";", "/"), reach=_OPENING),
    _HTML,
)
_LAYOUTS = (
    Sign(
        "mail",
        r"\A\s*(?:H(?:i|ello|ey|allo|ola)|Dear|Good|Bonjour|Sehr|Subject|CAUTION|Caution|EXTERNAL|WARNING)\W",
        (START, "HDGBSCEW", "ieoauAX"),
        (START, " \t\n"),
    ),
    Sign("mail", _MAIL_LINE, ("\n", "CDFGMOPSTAB>-"), reach=_OPENING),
    Sign("mail", _SIGN_OFF_LINE, ("sRtyneG", ",", "\n"), ("kdr", "s", "\n!"), reach=_OPENING),
    Sign(
        "mail", r",(?<=anks,|ards,|. BR,) [A-Z].{2,60}\n", ("kd", "s", ","), ("B", "R", ","), reach=_OPENING
    ),
    EndSign(
        "signatures",
        # A short last line or sentence with no full stop, or a few words after a sign-off.
        r"[\n.!?,s](?:(?<=[\n.!?])[ \t]*+(?![a-z]++[ ,])[^\n]{2,70}+(?<![a-z][.?!])"
        r"|(?:(?<=[kdr]s,|ly,|hx,|st,|BR,|ou[,!])|(?<=ards|anks))(?: \S++){1,7})\Z",
        ("",),
        reach=80,
    ),
    Sign("system_details", SYSTEM_HEADING, ("OP", "SU", ":|\n* s"), ("oe", "nrm", ":|"), reach=5 * _OPENING),
    Sign("redactions", r"[Xx](?:[Xx]{3}|[Xx][/.-][Xx])", ("Xx", "Xx", "Xx/.-"), reach=5 * _OPENING),
    Sign(
        "redactions",
        r"[\[<{R](?:(?<!R)(?:[A-Z]{4}|[\w ]{0,20}(?:ed|held|dden)\b)|EDACTED)",
        ("[<{", ascii_uppercase, ascii_uppercase),
        ("E", "D", "A"),
        ("el", "dn", "]"),
        ("[", "r", "e"),
        reach=_OPENING,
    ),
    Sign(
        "code",
        r":(?:\d\d:\d\d|(?<=[a-z]:)\d+[:)]|(?<=last\):)|(?<=Error:)|(?<=Exception:))",
        (":", digits),
        ("t", ")", ":"),
        ("o", "rn", ":"),
    ),
    Sign(
        "code",
        r"\n(?:(?<=[;{}]\n)[ \t]*+(?:\}|[^\n]{1,200}[;{]\n)|\[?(?:ERROR|WARN|INFO))",
        (";{}", "\n"),
        ("\n", "[EWI", "EWIRAN"),
        reach=_OPENING,
    ),
    Sign(
        "transcript",
        r"\n(?:[\[(]?\d\d?:\d\d|[A-Z][\w .'-]{0,30}+(?::[ \n]|(?<=\d):\d\d\W{0,3}\n| ?[\[(]\d\d?:\d\d))",
        (ascii_letters + digits + ")]", ":", " \n" + digits),
        reach=_OPENING,
    ),
    Sign(
        "transcript", r"\[(?i:music|applause|laugh|inaudible|crosstalk)", ("[", "MALICmalic"), reach=_OPENING
    ),
    Sign("transcript", r"u(?<!\wu)[hm][ ,]", (START + " \n", "u", "hm"), reach=300),
    _FORMULAS,
    *_SOCIAL,
    Sign("hyphenation", r"-(?<=[^\W\d]-)(?:\s++[^\W\dA-Z]| *\n)", (_LETTERS, "-", " \t\n")),
    Sign(
        "references",
        r"\n(?![a-z])(?:[ \t]*+\[?\d{1,3}[\].] "
        r"|[ \t#=*\d.]{0,8}+(?:R[eEé][fF]|B[iI][bB]|Works|Lit|Sources|参考))",
        ("\n", " [#=*\xe5" + digits),
        ("\n", "RBWLS", "eEiIo\xc3"),
        ("\n", "\t", "[RBWLS" + digits),
    ),
)
_SUBJECT = Sign("subject", r"\A\W*(?i:re|fwd?|aw|wg|sv|tr) ?:|\A\[", (":",), (START, "["))

IN_TEXT = Formats(_MARKUP, _LAYOUTS)
IN_TITLES = Formats([_HTML], [_SUBJECT, _FORMULAS, *_SOCIAL])
