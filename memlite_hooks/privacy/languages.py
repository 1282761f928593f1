"""The word "password" in other languages than English and Chinese, by how its forms start."""

from collections.abc import Iterator

# A + stands for a space, or for whatever joins the words of a name.
IN_ASCII = """
    kennwort passwort mot+de+passe mots+de+passe contrasena contrasenya senha palavra+passe
    wachtwoord paswoord losenord adgangskode kodeord passord salasan haslo haslem jelszo jelszav
    sifre lozink slaptazod mat+khau kata+sandi kata+laluan nenosiri wagwoord pasahitz
"""
BEYOND_ASCII = """
    kennwört passwört contraseñ lösenord lykilorð hasł jelszó şifre šifr slaptažod parolă
    fjalëkalim mật+khẩu парол лозинк κωδικ συνθηματικ գաղտնաբառ პაროლ סיסמ كلمة+المرور كلمة+السر
    كلمة+مرور كلمة+سر رمز+عبور گذرواژه پسورد پاس+ورڈ पासवर्ड পাসওয়ার্ড கடவுச்சொல் పాస్‌వర్డ్
    비밀번호 패스워드 암호 비번
"""
# No space shows where these end.
UNSPACED = "パスワード ぱすわーど パスフレーズ 暗証番号 合言葉 รหัสผ่าน พาสเวิร์ด".split()
# These have other meanings too, so what follows has to look like a password.
AMBIGUOUS = "parol clave heslo hesla heslem geslo sandi mdp zugangsdaten geheimnis secreto segredo"
# These may end a longer word.
COMPOUNDING = ("kennw", "passw", "wachtw", "lösen", "losen", "adgangs", "passo", "salas", "jelsz")
LONGEST_NAME, LONGEST_ENDING = 60, 5


def _spellings(words: str) -> list[str]:
    joints = (" ", "_", "-", "")
    return list(dict.fromkeys(w.replace("+", joint) for w in words.split() for joint in joints))


SURE = _spellings(IN_ASCII)
SURE_BEYOND_ASCII = _spellings(BEYOND_ASCII)
UNSURE = AMBIGUOUS.split()


def find(text: str, lowered: str) -> Iterator[tuple[int, int, bool]]:
    """Yield the start and end of each such name, and whether any value after it is a password."""
    stems = [*SURE, *UNSURE] if text.isascii() else [*SURE, *UNSURE, *SURE_BEYOND_ASCII, *UNSPACED]
    for stem in filter(lowered.__contains__, stems):
        end = 0
        while (hit := lowered.find(stem, end)) >= 0:
            start, end = hit, hit + len(stem)
            if stem in UNSPACED:
                yield start, end, True
                continue
            before = text[hit - 1 : hit]
            follows_letter = before.isalpha() and (before.isupper() or not text[hit].isupper())
            if follows_letter and stem.isascii() and not stem.startswith(COMPOUNDING):
                continue
            while hit - start < LONGEST_NAME and _is_in_name(text[start - 1 : start]):
                start -= 1
            while end - hit < LONGEST_NAME and _is_in_name(text[end : end + 1]):
                end += 1
            # A longer ending makes it the password's length, field or policy.
            ending = text[hit + len(stem) : end]
            is_last = len(ending) <= LONGEST_ENDING and not any(
                c == "_" or c.isupper() for c in ending
            )
            yield start, end, is_last and stem not in UNSURE


def _is_in_name(character: str) -> bool:
    return character.isalpha() or character == "_"
