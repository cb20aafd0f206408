"""Pages that a crawler gets in place of the one that it asked for."""

import re

_LONGEST = 900
_OPENING = re.compile(
    r"\s*(?:<|Just a mo|Attention Req|Access (?:to|[Dd]en)|Checking|Verif|Please [vewc]|Are you|Pardon"
    r"|One more|Security [Cc]h|Robot|Human|Our systems|Request uns|Enable J|Sorry, |Press "
    r"|[\w-]++\.[a-z.]++\s)"
)
_DEMAND = re.compile(
    r"just a moment|attention required|access (?:to this page has been |is )?denied|pardon our interruption"
    r"|you(?: are|'re)(?: not)? an? (?:ro)?bot|you(?: are|'re)(?: a)? (?:human|real)|are you a (?:human"
    r"|robot)|checking (?:your browser|if the site)|(?:enable|turn on) (?:javascript|js|cookies)"
    r"|unusual (?:traffic|activity)|ray id|(?:incident|reference) (?:id|#)|(?:by|\|) (?:cloudflare|imperva)"
    r"|press (?:&|and) hold|security (?:check|of your connection)|(?:complete|solve) the \w*captcha"
    r"|you have been blocked|characters you see|permission to access|not a robot|(?:human|bot) verification"
    r"|ddos.(?:guard|protection)|request is being verified|process is automatic|one moment, please"
    r"|request unsuccessful"
)
_REPORT = re.compile(
    r"\b(?:i(?!'m not a)|my|users?|customers?|visitors|shows|says?|sees?(?! below| in)|gets?|how)\b"
)


def is_bot_check(saved: str, title: str, text: str) -> bool:
    """Returns whether a short page does nothing but ask its reader to prove that they are human."""
    if len(text) > 4 * _LONGEST or not (_OPENING.match(saved) or (title and _OPENING.match(title))):
        return False
    words = " ".join(f"{title} {text}".lower().replace("’", "'").split())
    demands = len({*_DEMAND.findall(words)}) if len(words) < _LONGEST else 0
    return demands > max(1, len(words) // 250) and not _REPORT.search(words)
