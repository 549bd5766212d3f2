"""Whether a library reads short sheets as well as tablelog. It needs chardet and charset-normalizer."""

import random
from collections import Counter

import chardet
import charset_normalizer

from domain.strict_json import Malformed
from service.files.encodings import decode
from tests.support.sheets import csv_sheet, walkover

NAMES = {
    "cp1252": "Hélène Iñaki Zoë José François Jürgen Søren Åsa João Björn Inés Günther Noël Núria Raúl Chloé Gonçalo "
    "Niccolò Mikaël Päivi Jérôme Maëlle Ramón Bjørn Andrés Thérèse Käthe Sébastien Begoña Anaïs",
    "cp1250": "Łukasz Paweł Małgorzata Jiří Tomáš Čech Zdeněk Győző Michał Přemysl Žofie Stanisław Ondřej Věra Grażyna",
    "cp1251": "Иван Ольга Дмитрий Анна Сергей Юлия Пётр Наталья Олег Мария Алексей Ирина",
    "cp1254": "Ayşe Çağla Işıl Barış Oğuz Gökçe Şule Yiğit İbrahim Tuğba Ömer Doğan",
}
SHEETS = 100  # for each code page; half are a whole game and half a walkover
PAGES = list(NAMES)


def by_chardet(at_least=0.0, **options):
    def read(data):
        found = chardet.detect(data, prefer_superset=True, **options)
        return data.decode(found["encoding"]) if found["encoding"] and found["confidence"] >= at_least else None

    return read


def by_normalizer(**options):
    return lambda data: (best := charset_normalizer.from_bytes(data, **options).best()) and str(best)


def by_tablelog(data):
    try:
        return decode(data)[0]
    except Malformed:
        return None


READERS = {
    "tablelog": by_tablelog,
    "chardet": by_chardet(),
    "chardet, MODERN_WEB": by_chardet(encoding_era=chardet.EncodingEra.MODERN_WEB),
    "chardet, the four pages": by_chardet(include_encodings=PAGES),
    "chardet, the four pages, confidence 0.2": by_chardet(0.2, include_encodings=PAGES),
    "chardet, 1252 and 1251": by_chardet(include_encodings=["cp1252", "cp1251"]),
    "charset-normalizer": by_normalizer(),
    "charset-normalizer, the four pages": by_normalizer(cp_isolation=PAGES),
    "always Windows-1252": lambda data: data.decode("cp1252", "replace"),
}


def sheets(names, rng):
    for number in range(SHEETS):
        players = ",".join(rng.sample(names.split(), 2))
        yield csv_sheet(players=players) if number % 2 else walkover(players=players).decode()


def main():
    print(f"Of {SHEETS} sheets: read rightly / refused / misread.\n\n| Reader | {' | '.join(PAGES)} |")
    for name, read in READERS.items():
        cells = []
        for page, names in NAMES.items():
            texts = [(text, read(text.encode(page))) for text in sheets(names, random.Random(0))]
            counts = Counter("right" if got == text else "misread" if got else "refused" for text, got in texts)
            cells.append(f"{counts['right']} / {counts['refused']} / {counts['misread']}")
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
