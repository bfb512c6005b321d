import json


def record(number, label):
    """A claim in the form of RAWFC and LIAR-RAW."""

    def report(*sentences):
        tokenized = [{"sent": text, "is_evidence": int("counted" in text)} for text in sentences]
        link = f"https://example.org/{number}"
        return {
            "link": link,
            "domain": "example.org",
            "content": " ".join(sentences),
            "tokenized": tokenized,
        }

    return {
        "event_id": str(number),
        "claim": f"Port Ellery ran {number} ferries in March.",
        "label": label,
        "explain": f"The harbour office counted {number} ferries.",
        "reports": [
            report(
                "A heading about the harbour of Port Ellery with no full stop",
                f"the harbour office counted {number}  ferries in March .",
                "Tickets are sold on the quay.",
            ),
            report("The bakery on the square is closed on Mondays."),
        ],
    }


def write_liar_raw(folder, records):
    folder.mkdir(exist_ok=True)
    (folder / "train.json").write_text(json.dumps(records))
    return folder
