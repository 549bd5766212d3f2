"""Records read and forged from docs/reference/record-format.md alone, with none of the product's code."""

import json
from hashlib import sha256

ENVELOPE = {"hash", "salt", "digest", "undone", "texts", "record"}


def parsed(record):
    return [json.loads(line) for line in record.splitlines()]


def written(lines):
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def canonical(line):
    event = {name: value for name, value in line.items() if name not in ENVELOPE}
    return json.dumps(event, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def rehashed(lines):
    """What a forger who knows the seed would do: number the events afresh, and give each a valid hash."""
    seeds = [bytes.fromhex(seed) for seed in lines[0]["record"]["seeds"]]
    previous, epoch, forged = bytes(32), 0, []
    for version, line in enumerate(lines, 1):
        line = line | {"version": version}
        epoch += any(fact["type"] == "reseeded" for fact in line["facts"])
        salt = sha256(seeds[epoch] + f"salt|{version}".encode()).digest()
        previous = sha256(previous + sha256(salt + canonical(line)).digest()).digest()
        forged.append(line | {"salt": salt.hex(), "hash": previous.hex()})
    forged[0]["record"] = forged[0]["record"] | {"last_version": len(forged)}
    return forged
