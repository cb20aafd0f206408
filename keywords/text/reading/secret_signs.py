"""Finds the few places in a text where a secret may stand, in one compiled pass."""

from enum import Enum, auto
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np

from swkeys.keywords.kernels.arrays import Array
from swkeys.keywords.kernels.compiled import inner_step, kernel, step


class Hint(Enum):
    """What stands at a place: a word that announces a kind of secret, or characters that may be one."""

    PASSWORD = auto()
    PASSPHRASE = auto()
    LOGIN = auto()
    KEY = auto()
    PIN = auto()
    LONG_WORD = auto()
    LONG_NUMBER = auto()


# Each word matches in any case, and as the end of a longer one. An underscore stands for any ASCII character
# but a letter.
_WORDS = {
    Hint.PASSWORD: "passw pasw pssw _pass_word passcode _pass_code pwd_ _pw_ _psw_ api_key "
    "apikey client_secret wifi_key wi_fi_key wpa_key network_key security_answer secret_answer "
    "maiden_nam memorable_word secret_word kennwort mot_de_passe mi_clave mon_mdp contraseña "
    "contrasena _senha palavra_passe parola_d_ordine wachtwoord lösenord adgangskode passord "
    "salasana hasło _haslo _heslo jelsz şifre _sifre kata_sandi mật_khẩu пароль пароля паролем "
    "סיסמה סיסמא كلمة_المرور كلمة_السر पासवर्ड รหัสผ่าน パスワード 合言葉 密码 密碼 口令 비밀번호 비번 패스워드",
    Hint.PASSPHRASE: "passphrase _pass_phrase seed_phrase recovery_phrase secret_phrase seed_words _mnemonic",
    Hint.LOGIN: "login _logon _log_i logged loggin _sign_i _signed signin creden _creds_ "
    "usernam _user__ mysql_ curl_ zugangsdaten anmeld identifiant _clave_ _parola_ usuario__ "
    "usuário__ inlog логин ログイン 账号 登录 로그인",
    Hint.KEY: "key_ pass_ _psk_ _mdp_ _p_w_ identified_by_ κωδικός token secret bearer "
    "authoriz _auth_ session_id sessionid account _acct_ _a_c_ _card_ _iban_ passpo _ssn_ "
    "_licen routing_n schlüssel konto _clé_ jeton compte cuenta _conta _conto chave chiave "
    "sleutel rekening ключ токен счёт счет キー トークン 口座 密钥 令牌 卡号 계좌 토큰",
    Hint.PIN: "_pin_ _puk_ _otp_ _cvv_ _cvc_ _tan_ pincode sort_code access_code door_code "
    "gate_code alarm_code security_code verification_code recovery_code backup_code "
    "activation_code reset_code unlock_code fa_code time_code card_end geheimzahl code_secret "
    "code_d_accès пин_ pinは pinコ pin码 暗証番号 验证码 인증번호",
}
_LONG_WORD, _LONG_NUMBER = 16, 9  # characters, and digits
NEAR = 160
"""How far a secret may stand from a word that hints at it."""

_OTHER, _SMALL, _CAPITAL, _DIGIT, _JOINER, _SIGN = range(6)
_SPREAD = np.uint32(0x9E3779B1)

_KINDS = np.zeros(256, np.uint8)
for _kind, _bytes in enumerate((ascii_lowercase, ascii_uppercase, digits, "_+/=-", "!@#$%^&*"), _SMALL):
    _KINDS[[*_bytes.encode()]] = _kind
_FOLDED = np.array([*bytes(c if c > 127 or chr(c).isalpha() else 95 for c in range(256)).lower()], np.uint8)
# The low byte of a counter is the length of the word so far, and the high one that of the number.
_IS_IN_WORD = (_KINDS > _OTHER) & (_KINDS < _SIGN)
_ADDS = (_IS_IN_WORD + 0x100 * (_KINDS == _DIGIT)).astype(np.uint64)
_KEEPS = (0x1F * _IS_IN_WORD + 0xF00 * np.isin(range(256), [*b"0123456789 -"])).astype(np.uint64)
# With the headroom added, a length that is long sets its fifth bit, so that one test serves both.
_HEADROOM, _CARRIES = np.uint64(16 - _LONG_WORD + (16 - _LONG_NUMBER << 8)), np.uint64(0x1010)


def _folded(text: str) -> bytes:
    return text.encode("utf-8", "replace").translate(_FOLDED.tobytes())


def _slot(cue: bytes) -> int:
    return int.from_bytes(cue[-4:]) * int(_SPREAD) % 2**32 >> 16


_HINTS = {
    _folded(form): hint
    for hint, words in _WORDS.items()
    for word in words.split()
    for form in (word, word.title(), word.upper())
}
# The kernel compares a cue's last eight bytes. A table on its last four gives the first cue to compare.
_CUES = [b"", *sorted(_HINTS, key=_slot)]
_ENDINGS = np.array([int.from_bytes(cue[-8:]) for cue in _CUES], np.uint64)
_MASKS = np.array([256 ** len(cue[-8:]) - 1 for cue in _CUES], np.uint64)
_SLOTS = np.array([*map(_slot, _CUES), -1])
_FIRST_CUE = np.zeros(1 << 16, np.uint16)
_FIRST_CUE[_SLOTS[1:-1]] = np.searchsorted(_SLOTS[1:-1], _SLOTS[1:-1]) + 1
_IS_SURE = np.array([_HINTS.get(cue) in (Hint.PASSWORD, Hint.PASSPHRASE) for cue in _CUES])
_IS_LOGIN = np.array([_HINTS.get(cue) is Hint.LOGIN for cue in _CUES])


def hints_in(text: str) -> list[tuple[int, Hint]]:
    """Returns each hint in order, with the offset after its word, or after 16 characters or 9 digits."""
    hints, found = [], _scan(text.encode("utf-8", "replace") + b" ")
    for at, number in () if found is None else found.tolist():
        if number <= 0:
            hints.append((at, Hint.LONG_NUMBER if number else Hint.LONG_WORD))
        elif len(cue := _CUES[number]) <= 8 or cue.strip(b"_") in _folded(text[max(at - len(cue), 0) : at]):
            hints.append((at - len(cue) + len(cue.rstrip(b"_")), _HINTS[cue]))
    return hints


@kernel
def _scan(text: bytes) -> Array | None:
    """Returns rows of an offset in characters and a cue's number: 0 for a long word, -1 for a long number.

    Most texts have no rows, and None is far quicker to return than an array.
    """
    found, count = np.empty((len(text) + 40, 2), np.int32), 0
    window, lengths, counted, characters = np.uint64(ord("_")), np.uint64(0), 0, 0
    for at in range(len(text)):
        byte = text[np.uint64(at)]
        window = window << np.uint64(8) | np.uint64(_FOLDED[byte])
        lengths = (lengths + _ADDS[byte]) & _KEEPS[byte]
        slot = np.uint32(np.uint32(window) * _SPREAD) >> np.uint32(16)
        if not np.uint64(_FIRST_CUE[slot]) | (lengths + _HEADROOM) & _CARRIES:
            continue
        if count > len(text):
            break
        first, cue = count, np.int64(_FIRST_CUE[slot])
        if lengths & np.uint64(0xFF) == _LONG_WORD and _may_be_random(text, at + 1 - _LONG_WORD):
            found[count, 1], count = 0, count + 1
        if lengths >= _LONG_NUMBER << 8:
            found[count, 1], count, lengths = -1, count + 1, lengths & np.uint64(0xFF)
        while cue and _SLOTS[cue] == slot:
            if window & _MASKS[cue] == _ENDINGS[cue] and (
                _IS_SURE[cue] or _has_value(text, at, _IS_LOGIN[cue])
            ):
                found[count, 1], count = cue, count + 1
            cue += 1
        for row in range(first, count):
            characters += _count_characters(text, counted, at + 1)
            found[row, 0], counted = characters, at + 1
    return found[:count] if count else None


@step
def _count_characters(text: bytes, start: int, end: int) -> int:
    count = np.int32(0)  # a narrow sum lets more bytes be taken at once
    for at in range(np.uint64(start), np.uint64(end)):
        count = np.int32(count + (text[at] & 0xC0 != 0x80))
    return int(count)


@step
def _may_be_random(text: bytes, start: int) -> bool:
    """Returns whether a word often changes its kind of character, or goes on very long with one."""
    at, changes, capitals, smalls, same = start + 1, 0, 0, 0, 0
    while at < min(start + 48, len(text)) and _IS_IN_WORD[text[at]] and same < _LONG_WORD - 1:
        before, kind = _KINDS[text[at - 1]], _KINDS[text[at]]
        changes += (before == _DIGIT) != (kind == _DIGIT)
        capitals, smalls = capitals + (kind == _CAPITAL), smalls + (kind == _SMALL)
        at, same = at + 1, (same + 1) * (before == kind)
    return 8 * changes + 4 * min(capitals, smalls) > at - start or same == _LONG_WORD - 1


@inner_step
def _has_value(text: bytes, at: int, is_login: bool) -> bool:
    """Returns whether something that could be a secret stands near an everyday word such as "key"."""
    for index in range(at, min(at + 2, len(text))):
        if text[index] in (ord(":"), ord("-"), ord("'")):
            return True
    for index in range(max(at - NEAR * is_login, 1), min(at + (NEAR if is_login else 70), len(text))):
        kind, after_letter = _KINDS[text[index]], text[index - 1] >= ord("A") or text[index - 1] == ord("-")
        is_mixed = kind in (_DIGIT, _SIGN) and after_letter
        is_number = kind == _DIGIT and _KINDS[text[index - 1]] == _DIGIT and index < at + 30
        if is_mixed or (not is_login and (is_number or (text[index] == ord("=") and index < at + 4))):
            return True
    return False
