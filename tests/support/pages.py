"""A small site's page, for tests of reach."""

SENTENCES = [
    "The ferry leaves the harbour at dawn, and the crossing takes about three hours in calm weather.",
    "In winter it is wise to book a cabin, because the open deck is closed when the wind rises.",
    "Bicycles travel for free, but you have to carry them down the ramp yourself at the far end.",
    "Most visitors stay for two nights, which is enough to walk around the island at an easy pace.",
]
# Enough for the model to be asked.
SENTENCES += [f"On route {n} it is the same: {SENTENCES[n % 4].lower()}" for n in range(6)]
PROSE = "".join(f"<p>{sentence}</p>" for sentence in SENTENCES)


def page(main, head=""):
    menu = "".join(f'<li><a href="/{word}">{word}</a></li>' for word in ("Home", "Pricing", "Careers"))
    return f"""<!doctype html><html lang="en"><head><title>Island ferry | Harbour News</title>{head}</head><body>
        <header><nav><ul>{menu}</ul></nav></header><div class="cookie-banner">We use cookies. Accept all.</div>
        <main>{main}</main><footer><p>Copyright Harbour News. <a href="/p">Privacy</a></p></footer></body></html>"""
