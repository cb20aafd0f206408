"""Passwords, keys, tokens, and card and account numbers, which must never become tags or leave the owner.

A secret is known by its own form, or by a word that announces it. Those of the second sort are hidden
wherever the document repeats them.
"""

import re
from collections.abc import Iterator, Sequence
from string import digits

from swkeys.keywords.text.languages.english_lexicon import is_english
from swkeys.keywords.text.reading.secret_signs import NEAR, Hint, hints_in

Span = tuple[int, int]

_MOST_REPEATED = 100
_ADDRESS = re.compile(r"(?<=://)[^\s/:@]*+:[^\s/]{1,200}(?=@)|(?<![\w.%+'-])[\w.%+'-]++@[\w-]++\.[\w.-]*\w")

# Secrets that are known by their form.
_VENDOR_KEY = (
    r"(?:AKIA|ASIA|AIza|GOCSPX-|ya29\.|eyJ|gh[pousr]_|github_pat_|gl(?:pat|dt|rt|sa|c)[-_]|x(?:ox[a-z]|app)-"
    r"|SG\.|sk[-_]|[a-z]{2,8}_(?:live|test|prod)_|(?:whsec|shp[a-z]{2}|npm|hf|gsk|dop_v1|lin_api|ntn|sbp)_"
    r"|hv[sb]\.|pypi-Ag|sq0[a-z]{3}-|ATATT|PMAK-|NRAK-)"
)
_FORMS = re.compile(
    rf"(?<![A-Za-z\d])(?P<vendor>{_VENDOR_KEY}[\w.+/=-]{{10,}}+)"
    r"|(?<![\w-])(?=[\w-]{0,20}\d)"  # a licence key or a UUID
    r"(?:[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){3,}|(?i:[\da-f]{8}(?:-[\da-f]{4,12}){4}))\b"
    r"|(?P<other>[\w+/=-]{16,}+(?:\.[\w-]{6}\.[\w-]{16,}+)?)",
    re.ASCII,
)
_WORDLIKE = re.compile(r"(?![^aeiouAEIOU]{4})[A-Z]?[a-z]{3,}")
_UNBROKEN = re.compile(r"[A-Za-z\d]+")
_CHANGE = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_WORD_END = re.compile(r"[\w.+/=-]*", re.ASCII)
_NUMBER = re.compile(
    r"(?<![A-Za-z\d.-])(?:[A-Za-z]{2}\d\d(?:[ -]?(?:[A-Z\d]{4}|[a-z]{4}(?= ?\d))){2,7}(?:[ -]?[A-Z\d]{1,3})?"
    r"|\d{4}(?:(?:[ -]\d{3,6}){3,4}|[ -]\d{6}[ -]\d{4,5})|\d{12,}|\d{3}-\d\d-\d{4})(?![A-Za-z\d])"
)  # an IBAN, a card or a social security number

# Secrets that a word announces.
_CHARACTER = r"(?:[^\s\u2e80-\ud7ff\uff00-\uffef“”„«»‘’<]|<(?!/))"
_VERB = (
    r"is|was|are|be|reads|remains|ist|war|lautet|est|était|c'est|sera|es|era|será|é|è|är|er|jest|je|adalah|là"
    r"|will|should|used|been|has|это|был|to|as|auf|zu|por|para|par|naar|на"
)
_LINK = r"=>|->|:=|[:=→]|[-–—/](?= )|は|が|を|是|为|為|改成|는|은"
_ANNOUNCED = re.compile(
    r"(?P<ending>[^\W\d_\u2e80-\ud7ff]{0,8}+)[\"'*\])]{0,3}+(?: ?\([^()\n]{1,30}\))?"
    r"(?: (?:tempor[aá]\w+|provis\w+|a[ct]{1,2}u[ae]l\w*|n(?:o|ue)va))?"
    r"(?:</\w+>)?(?: (?:for|of|on|to (?:the|my|our)|you|i|we|that|für|de|du|del|para|pour|per|voor|от|для)"
    rf"(?: [\w'@.-]*[\w']){{1,5}}?(?= (?:{_VERB})\b| ?[:=]))?"
    rf"(?P<link>(?:\s{{0,4}}(?:{_LINK})| (?:{_VERB}|now|still|just|currently|set|reset|changed)\b){{0,4}}+)"
    r"(?:[\s*|>]|</?[a-z]{1,6}>){0,8}"
    r"(?:[\"'“„«‘「『`] ?(?P<quoted>[^\"'“”»’」』`\n]{3,100}?) ?[\"'“”»’」』`]"
    rf"|[(\[]?(?P<word>{_CHARACTER}{{3,200}}))",
    re.IGNORECASE,
)
_NUMBERED = re.compile(
    r"[^\W\d]{0,8}+(?: (?:number|no|nr|num|id|code|is|was|ist|lautet|est|es|é|to|ending|in|with)\b\.?){0,3}"
    r"[\s:=#は是]{1,4}([A-Z]{0,5}-?\d[\dA-Z]*+(?:[ -]\d++)*)\b",
    re.IGNORECASE,
)
_KEY_BLOCK = re.compile(r"-----\s+((?:[A-Za-z\d+/=]++\s+)+)-----END")
_PHRASE = re.compile(r"(?: [^\W\d_]++){1,23}")
_CLAUSE_END = re.compile(
    r"[.,;!)]?[ \t]*(?:\n|\Z|</|[\u2e80-\ud7ff\uff00-\uffef])|[.,;!)]\s| ?[(–—]| - | (?:and|but|or|if|so"
    r"|which|please|now|for|on|until|since|when|I|och|og|und|aber|et|mais|y|pero|e|mas|ma|en|maar|и|но)\b"
)
# What is said of a password, rather than being one.
_DESCRIPTION = re.compile(
    r"(?-i:[^\WA-Z]{2,}(?:ed|ing|[ai]ble|ly|less|ive|ional|ory|[ai]d[oa]|ée?))|required|expired|(?:un"
    r"|in)?(?:correct|valid|secure|safe|known)e?|wrong|right|fine|okay|good|bad|weak|strong|long|short|old"
    r"|new|empty|blank|null|none|true|false|same|too|not|now|the|this|that|also|very|only|still|just|never"
    r"|always|again|here|there|below|above|gone|lost|sent|set|found|kept|reset|change|hidden|shown|given"
    r"|stolen|forgotten|broken|written|due|case|different|necessary|important|random|unique|public|private"
    r"|hard|easy|simple|complex|enough|yes|string|help|please|you|your|work|login|log|use|access|expire"
    r"|continue|connect|one|out|and|for|with|from|what|something|mine|them|falsch|abgelaufen|ungültig|nicht"
    r"|faux|trop|onjuist|verlopen|errata|scaduta|неверн\w+|не\w*|\w+[^\W\d_]n't",
    re.IGNORECASE,
)
_FUNCTION_WORD = re.compile(r"\b(?:an?|the|to|of|in|is|be|by|for|with|as|and|or|not|that|it)\b")
# Words that mean other things too, with what must stand before them and after.
_PASSWORD_BY_CONTEXT = re.compile(
    r"(?:(?:user|login).*\b(?:pass(?:[:=-]|is)?|identified by)|(?:secret|token|_pass)=|(?:^|\n|_)pass:"
    r"|\b(?:psk|mdp|p/w):)\Z",
    re.DOTALL,
)
_CHANGED = re.compile(r"chang|set |updat|änder|cambi|alter|mud")
_BEFORE_A_SUBJECT = re.compile(r"\b(?:forgot\w*|reset\w*|change|lost|wrong|expired)(?: my| the)? \w+\Z")
_BEFORE_A_CAUSE = re.compile(r"\b(?:with|of|about|an?|each|every|any)(?: the| my)? \w+\Z")
_BEFORE_A_VALUE = re.compile(r"(?:,|\b(?:the|with|and|using|old|new)) \w+\Z")
_TECHNICAL = re.compile(
    r"(?:sha|md|aes|rsa|des|utf|base|pbkdf|argon|blake|oauth|saml|fido|ntlmv|tlsv?|sslv?|ipv|https?|wpa|ed"
    r"|[hre]s|secp|curve|chacha|poly|keccak|ripemd|pkcs|x|iso|rfc|cve|erc|bip|u?int|win|windows|office"
    r"|microsoft|[mo]|dynamics|server|outlook|exchange|iphone|ipad|ios|macos|android|galaxy|pixel|ubuntu"
    r"|python|java|jdk|log)[-_#]?\d[\d./-]*(?:[a-z]{1,2}\d?|-[\w-]+|pro|max|sum|crypt)?|\d+-?(?:bits?|bytes?"
    r"|char\w*|digits?|days?|fa|password)|.*(?:://|\w\(|\.[a-z]{2,4}[:#/]|@[\w-]+\.[a-z]{2}).*"
    r"|[\w/~.-]*\.(?-i:[a-z])[a-z_-]+|[$%<{].*[>}%]|[\d.,/:-]+[a-z]{0,2}|0x\w+",
    re.IGNORECASE,
)
_INNER_CAPITAL = re.compile("[a-z][A-Z]")
_UNUSUAL = re.compile(r"[\d!@#$%^&*](?:(?<=[^\W\d].)|(?<=[a-z]-.)|[^\W\d])")
_CANDIDATE = re.compile(r"(?<![^\s\u2e80-\ud7ff“„«‘])[^\s\u2e80-\ud7ff\uff00-\uffef“”„«»‘’]{6,200}")
_DIGIT_OR_SIGN = re.compile(r"[\d!@#$%^&*]")
_LIKE_A_PASSWORD = re.compile(
    r"[^\W\d_]{4}[_.]?\d\d|[^\W\d_]{6}\d|[a-z]-[A-Z][a-z]+-\d\d"
    r"|\d{3}[^\W\d_]{4}|[^\W\d_]\d+[^\W\d_]+\d|[a-z]{3}\d+[A-Z][a-z]{2}"
    r"|[A-Za-z][013]{1,2}[a-z]{3}|[^\W\d_]{2}[@#$%^&*!]+\w|\w[@#$%^&*!]+[^\W\d_]{2}|[^\W\d_]\d\w*[!@#$%^&*]"
)
# "on Fortigate60" and "my Thinkpad480" name products.
_BEFORE_A_PRODUCT = re.compile(
    r"\b(?:on|for|of|at|into|in to|the|my|our|your|an?|(?<![etd] )in) \Z", re.IGNORECASE
)
_WRAPPING = "\"'`()[]<>{}.,;:?*|"


def mask_secrets(text: str, mask: str = "[hidden]") -> str:
    """Returns the text with `mask` in place of each secret and e-mail address.

    >>> mask_secrets("I am ann@example.org, and my password is Sunflower42.")
    'I am [hidden], and my password is [hidden].'
    """
    (text,) = without_secrets([text], mask)
    return _ADDRESS.sub(lambda _: mask, text) if "@" in text else text


def without_secrets(parts: Sequence[str], mask: str) -> Sequence[str]:
    """Returns the parts of one document, such as its title and text, with `mask` in place of each secret."""
    text = "\n".join(parts)
    if not (hints := hints_in(text)) or not (spans := _secrets_in(text, hints)):
        return parts
    masked, start = [], 0
    for part in parts:
        pieces: list[str] = []
        done, end = start, start + len(part)
        for first, last in spans:
            if last > done and first < end:
                pieces += [text[done:first], mask] if first >= done or not pieces else []
                done = last
        masked.append("".join(pieces) + text[done:end])
        start = end + 1
    return masked


def _secrets_in(text: str, hints: list[tuple[int, Hint]]) -> list[Span]:
    spans: list[Span] = []
    announced: list[Span] = []
    word_end = near_end = 0
    for at, hint in hints:
        if hint is Hint.LONG_NUMBER:
            numbers = _NUMBER.finditer(text, max(at - 40, 0), at + 40)
            spans += [number.span() for number in numbers if number.start() < at <= number.end()]
        elif hint is Hint.LONG_WORD:
            if at >= word_end and (rest := _WORD_END.match(text, at)):
                start, word_end = max(at - 32, word_end), rest.end()
                spans += [each.span() for each in _FORMS.finditer(text, start, word_end) if _is_key(each)]
        else:
            announced += _announced(text, at, hint)
            if hint in (Hint.PASSWORD, Hint.LOGIN):
                announced += _like_passwords(text, max(at - NEAR, near_end - 60, 0), near_end := at + NEAR)
    if not announced:
        return sorted(spans)
    words = [*dict.fromkeys(text[start:end].rstrip("!") for start, end in announced)][:_MOST_REPEATED]
    # An ordinary word that keeps coming back is the text's topic.
    words = [word for word in words if len(word) > 3 and not (word.isalpha() and text.count(word) > 5)]
    if repeated := [*map(re.escape, words)]:
        pattern = rf"(?<![a-z\d])(?:{'|'.join(sorted(repeated, key=len, reverse=True))})(?![a-z\d])"
        spans += [repeat.span() for repeat in re.finditer(pattern, text, re.IGNORECASE)]
    return sorted(spans + announced)


def _is_key(form: re.Match[str]) -> bool:
    """Returns whether a long word is random, unlike `getS3AFileSystem` or `TLS_AES_128_GCM_SHA256`."""
    word = form[0]
    return not form.lastgroup or (
        _is_random(word, form.lastgroup == "vendor") and not (len(word) < 24 and _TECHNICAL.fullmatch(word))
    )


def _is_random(word: str, has_vendor_prefix: bool) -> bool:
    longest = max(_UNBROKEN.findall(word), key=len, default="")
    if has_vendor_prefix:
        return (
            len(longest) >= 16
            or len(_CHANGE.findall(word)) > 1
            or (len(longest) > 9 and not longest.isalpha())
        )
    is_one_case = longest.islower() or longest.isupper()
    if len(longest) < (16 if is_one_case else 12) or longest.isdigit():
        return False
    changes, most_wordlike = len(_CHANGE.findall(longest)), (0.3 if len(word) < 24 else 0.5) * len(word)
    if is_one_case and changes < 2:
        return False
    return changes >= 5 or sum(map(len, _WORDLIKE.findall(word))) <= most_wordlike


def _announced(text: str, at: int, hint: Hint) -> Iterator[Span]:
    """Yields the value that follows a word such as "password", if one does."""
    if hint in (Hint.KEY, Hint.PIN):
        number = _NUMBERED.match(text, at, at + NEAR)
        if number and sum(map(str.isdigit, number[1])) >= (3 if hint is Hint.PIN else 6):
            yield number.span(1)
        if block := _KEY_BLOCK.match(text, at):
            yield block.span(1)
    if not (match := _ANNOUNCED.match(text, at, at + 2 * NEAR)):
        return
    value, link = match["quoted"] or match["word"].rstrip(_WRAPPING), match["link"].strip().lower()
    if not (link or match["quoted"]) and value.islower() and value.replace("-", "").isalpha():
        return
    before = text[max(at - 60, 0) : at].lower()
    end = (start := match.start("quoted" if match["quoted"] else "word")) + len(value)
    words = rest[0].split() if (rest := _PHRASE.match(text, end)) else []
    if hint is Hint.PASSPHRASE and link in (":", "is") and rest and len(words) > 1:
        yield from [] if _FUNCTION_WORD.search(" ".join([value, *words[:3]])) else [(start, rest.end())]
    if not value or _DESCRIPTION.fullmatch(value.rstrip("!")):
        return
    is_secret: object
    is_term = _TECHNICAL.fullmatch(value) and not (value.isdigit() and len(value) > 3)
    if hint not in (Hint.PASSWORD, Hint.PASSPHRASE) and not _PASSWORD_BY_CONTEXT.search(before + link):
        is_mixed = _LIKE_A_PASSWORD.search(value) or (hint is Hint.PIN and _CHANGE.search(value))
        is_secret = is_mixed and not is_term and len(value) > (5 if hint is Hint.PIN else 7 if link else 9)
    elif match["quoted"] or link == "=":
        is_secret = True
    elif not value.replace("-", "").isalpha():
        is_secret = not is_term and bool(link or any(map(str.isdigit, value)))
    elif not link:  # "with the password Fluffy"
        is_placed = value.istitle() and _BEFORE_A_VALUE.search(before) and _CLAUSE_END.match(text, end)
        is_secret = text[start - 1] == " " and (
            is_placed or (_INNER_CAPITAL.search(value) and not is_english(value))
        )
    elif is_secret := match["ending"][-1:] != "s" and not _is_remark(before, link):
        # Up to four ordinary words are a password if they end their clause.
        for word in words[:3]:
            if _CLAUSE_END.match(text, end) or _DESCRIPTION.fullmatch(word):
                break
            end += len(word) + 1
        is_secret = bool(_CLAUSE_END.match(text, end))
    if is_secret:
        yield start, end


def _is_remark(before: str, link: str) -> bool:
    """Returns whether words follow as in "Forgot password: Outlook" or "a password to unlock"."""
    if link in ("to", "as", "zu", "para", "por", "par"):
        return not _CHANGED.search(before)
    if link.startswith(("set", "reset", "changed", "will", "should", "used", "has")):
        return not link.endswith((" to", " be", " been")) or link == "used to"
    return bool((_BEFORE_A_SUBJECT if link in (":", "-") else _BEFORE_A_CAUSE).search(before))


def _like_passwords(text: str, start: int, end: int) -> Iterator[Span]:
    """Yields the words between two offsets that mix letters with digits or signs as passwords do."""
    for candidate in _CANDIDATE.finditer(text, start, end + 60) if _UNUSUAL.search(text, start, end) else ():
        word, at = candidate[0].strip(_WRAPPING), candidate.start()
        if at >= end or word.isalpha() or not _DIGIT_OR_SIGN.search(word):
            continue
        if not _LIKE_A_PASSWORD.search(word) or _TECHNICAL.fullmatch(word):
            continue
        first = text.find(word, max(at - NEAR, 0))
        is_product = (
            (word.isupper() and word.isalnum())
            or (_INNER_CAPITAL.search(word) and is_english(word.rstrip(digits)))  # PlayStation5
            or _BEFORE_A_PRODUCT.search(text, max(first - 8, 0), first)
        )
        if not is_product:
            yield (at := at + candidate[0].find(word)), at + len(word)
