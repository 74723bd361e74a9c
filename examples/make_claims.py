"""Write the sample files of this folder: invented insurance claims, as untidy as an export."""

import csv
import math
import random
from datetime import date, timedelta
from pathlib import Path

HERE = Path(__file__).parent
REGIONS = ["North", "South", "East", "West", "Île-de-France"]
TYPICAL_AMOUNT = {"collision": 1400, "glass": 300, "theft": 2200, "water": 900, "fire": 3500}


def claim(number: int, filed: date, chance: random.Random) -> dict[str, object]:
    """Fraud is likelier for an inflated claim on a new policy, with no police report."""
    (kind,) = chance.choices(list(TYPICAL_AMOUNT), weights=[8, 5, 3, 3, 1])
    inflation = chance.gauss(0, 0.5)
    amount = TYPICAL_AMOUNT[kind] * math.exp(inflation)
    policy_months = min(int(chance.expovariate(1 / 30)), 180)
    earlier_claims = min(int(chance.expovariate(1)), 6)
    police = chance.random() < 0.45
    risk = -7.5 + 4.5 * inflation + 3 * (policy_months < 9) + 0.9 * earlier_claims
    risk += 2 * (kind == "theft") + 1.5 * (not police)
    fraud = "yes" if chance.random() < 1 / (1 + math.exp(-risk)) else "no"

    def mostly(value: object, share: float, otherwise: str = "") -> object:
        return value if chance.random() < share else otherwise

    return {
        "claim_id": f"CL-{number:05}",
        "filed": f"{filed:%d/%m/%Y}",
        "kind": kind,
        "region": mostly(chance.choice(REGIONS), 0.97),
        "amount": mostly(f"{amount:.2f}", 0.95, f"{amount:,.2f}"),
        "customer_age": mostly(chance.randint(19, 82), 0.94),
        "policy_months": mostly(policy_months, 0.99, "?"),
        "earlier_claims": earlier_claims,
        "police_report": "Yes" if police else "No",
        "fraud": mostly(mostly(fraud, 0.96, f"{fraud.upper()} "), 0.995),
    }


def claims(numbers: range, first_day: date, days: int, seed: int) -> list[dict[str, object]]:
    chance = random.Random(seed)
    dates = sorted(first_day + timedelta(chance.randrange(days)) for _ in numbers)
    return [claim(number, filed, chance) for number, filed in zip(numbers, dates, strict=True)]


def write(name: str, rows: list[dict[str, object]], columns: list[str]) -> None:
    with (HERE / name).open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    year = claims(range(1, 1201), date(2025, 1, 1), days=365, seed=1)
    write("claims.csv", year, list(year[0]))
    month = claims(range(1201, 1301), date(2026, 1, 1), days=31, seed=2)
    month[3]["region"] = "Overseas"  # a category that the model has never seen
    write("claims-next-month.csv", month, [name for name in year[0] if name != "fraud"])
    write("claims-next-month-settled.csv", month, list(year[0]))
